#include <cmath>

#include "core/text.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

using Mosaics = JobTest;

/// Writes 19 files of whole numbers with missing cells. They overlap, and leave one gap.
Names write_overlapping_parts(RasterOptions options) {
  options.crs = "";  // which is slow to write and read
  Names paths;
  for (unsigned i = 0; i < 20; ++i) {
    Cells ground = terrain({60, 50}, 0.2, i);
    for (double& value : ground.values) value = std::round(value) - 770 + i;
    const Rect piece{std::int64_t{i % 5} * 11, std::int64_t{i / 5} * 12, 16, 14};
    if (i != 7)
      paths.push_back(write_piece("d/" + std::to_string(i) + ".tif", ground, piece, options));
  }
  return paths;
}

TEST_F(Mosaics, GiveGdalsCellsForAVrtOfManyParts) {
  const std::vector<RasterOptions> kinds{
      {}, {.nodata = missing}, {.type = "Int16", .nodata = -1}, {.type = "Byte", .mask = true}};
  const std::vector<Names> ways{{},
                                {"-vrtnodata", "0"},

                                {"-srcnodata", "None", "-vrtnodata", "None"},
                                {"-hidenodata"},
                                {"-te", "500003", "4999955", "500070", "4999998"},
                                {"-tr", "2", "2"}};
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    const Names parts = write_overlapping_parts(kinds[kind]);
    for (const Names& arguments : ways) {
      const Cells wanted = read_raster(gdalbuildvrt("in.vrt", parts, arguments));
      EXPECT_TRUE(same_bits(run(copying_job("in.vrt")), wanted)) << kind << ": " << join(arguments);
    }
  }
}

TEST_F(Mosaics, GiveGdalsCellsForAVrtThatOverridesTheNodataOfItsParts) {
  gdalbuildvrt("in.vrt", write_overlapping_parts({.nodata = -1}),
               {"-srcnodata", "40", "-vrtnodata", "41"});
  EXPECT_TRUE(same_bits(run(copying_job("in.vrt")), read_raster("in.vrt")));
}

TEST_F(Mosaics, ApplyTheScaleOfAVrtOfManyPartsOnce) {
  const Names parts =
      write_overlapping_parts({.type = "Int16", .nodata = -1, .scale = 0.5, .offset = 100});
  ASSERT_TRUE(contains(gdalinfo(gdalbuildvrt("in.vrt", parts)), "Scale:0.5"));
  Cells wanted = read_raster("in.vrt");
  for (double& value : wanted.values) value = value * 0.5 + 100;
  EXPECT_TRUE(same_bits(run_in_several_tilings(copying_job("in.vrt")), wanted));
}

TEST_F(Mosaics, GiveGdalsCellsForAVrtWhoseSourcesScaleTheirParts) {
  const std::string plain =
      read_text(gdalbuildvrt("in.vrt", write_overlapping_parts({.nodata = -1})));
  write_text("in.vrt", replaced(plain, "<NODATA>", "<ScaleRatio>2</ScaleRatio><NODATA>"));
  ASSERT_NE(read_text("in.vrt"), plain);
  EXPECT_TRUE(same_bits(run(copying_job("in.vrt")), read_raster("in.vrt")));
}

TEST_F(Mosaics, FailIfOneOfTheManyPartsOfAVrtIsGone) {
  const Names parts = write_overlapping_parts({.nodata = -1});
  gdalbuildvrt("in.vrt", parts);
  std::filesystem::remove(parts[9]);
  EXPECT_FAILS(input, parts[9], run(copying_job("in.vrt")));
}

TEST_F(Mosaics, GiveGdalsCellsForNanInTheUpperPartsOfAVrtHoweverManyTheyAre) {
  const Names parts = write_overlapping_parts({});
  for (const Names& some : {Names(parts.begin(), parts.begin() + 3), parts}) {
    gdalbuildvrt("in.vrt", some, {"-srcnodata", "-9999", "-vrtnodata", "-9999"});
    EXPECT_TRUE(same_bits(run(copying_job("in.vrt")), read_raster("in.vrt"))) << some.size();
  }
}

}  // namespace
}  // namespace rasterproc::test
