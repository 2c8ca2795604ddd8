// What the command line can say about an input, and what it tells of an output.

#include <nlohmann/json.hpp>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class InputOptions : public InFolder {
 protected:
  static Cells all(double value) {
    return {{20, 10}, [value](auto, auto) { return value; }};
  }
};

TEST_F(InputOptions, BandsMayBeARange) {
  write_raster("in.tif", {all(1), all(2), all(4), all(8), all(16)});
  ASSERT_EQ(shell("rasterproc --kernel series --stat sum --band 1,3-5 in.tif out.tif"), 0) << err;
  EXPECT_TRUE(agree(read_raster("out.tif"), all(29)));
  EXPECT_EQ(shell("rasterproc --band 4-2 in.tif other.tif"), 2);
  EXPECT_TRUE(contains(err, "'4-2' is not a range"));
}

TEST_F(InputOptions, ACrsMayBeGivenForAFileOrASet) {
  const Cells ground = terrain({20, 10});
  RasterOptions degrees{.transform = {{9, 1e-3, 0, 45, 0, -1e-3}}, .crs = "EPSG:4326"};
  write_raster("placed.tif", {ground}, degrees);
  degrees.crs = "";
  write_raster("bare.tif", {ground}, degrees);
  ASSERT_EQ(shell("rasterproc --kernel slope placed.tif wanted.tif"), 0) << err;
  for (const std::string input :
       {"EPSG:4326 bare.tif", "'+proj=longlat +ellps=WGS84 +towgs84=0,0,0' 'b*.tif'"}) {
    ASSERT_EQ(shell("rasterproc --kernel slope --overwrite --src-crs " + input + " out.tif"), 0)
        << err;
    EXPECT_TRUE(same_bits(read_raster("out.tif"), read_raster("wanted.tif"))) << input;
    EXPECT_TRUE(contains(gdalinfo("out.tif"), "GEOGCRS")) << input;
  }
}

TEST_F(InputOptions, StatisticsAreInTheReport) {
  write_raster("in.tif", {{{2, 2}, {1, 3, missing, 5}}});
  ASSERT_EQ(shell("rasterproc --calc A --stats --report report.json in.tif out.tif"), 0) << err;
  const nlohmann::json band = nlohmann::json::parse(read_text("report.json"))["statistics"].at(0);
  EXPECT_EQ(band["output"], "out.tif");
  EXPECT_EQ(band["valid_cells"], 3);
  EXPECT_EQ(band["maximum"], 5);
  EXPECT_EQ(band["mean"], 3);
  EXPECT_DOUBLE_EQ(band["standard_deviation"], std::sqrt(8.0 / 3));
}

}  // namespace
}  // namespace rasterproc::test
