// A job that runs once for each group of dates.

#include "core/text.hpp"
#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

class DateGroups : public JobTest {
 protected:
  DateGroups() {
    std::filesystem::create_directory("in");
    int value = 0;
    for (const char* date : {"2023-12-30", "2024-01-05", "2024-01-20", "2024-05-02", "2025-01-09"})
      write_raster(fmt::format("in/ndvi_{}.tif", date), {plus(++value)});
  }

  [[nodiscard]] static Cells plus(double value) {
    return {{40, 30}, [value](auto x, auto) { return value + static_cast<double>(x); }};
  }
};

TEST_F(DateGroups, EachHasAFileOrABand) {
  const std::string mean = "rasterproc --kernel series --stat mean in/ --group ";
  ASSERT_EQ(shell(mean + "month 'out/{date}.tif'"), 0) << err;
  EXPECT_TRUE(agree(read_raster("out/2023-12.tif"), plus(1)));
  EXPECT_TRUE(agree(read_raster("out/2024-01.tif"), plus(2.5)));
  ASSERT_EQ(shell(mean + "season seasons.tif"), 0) << err;
  EXPECT_TRUE(agree(read_raster("seasons.tif", 1), plus(2.75)));
  EXPECT_TRUE(agree(read_raster("seasons.tif", 2), plus(4)));
  EXPECT_TRUE(contains(gdalinfo("seasons.tif"), "Description = MAM"));
  ASSERT_EQ(shell(mean + "calendar_month 'usual/{date}.tif'"), 0) << err;
  EXPECT_TRUE(agree(read_raster("usual/01.tif"), plus(10.0 / 3), 1e-5));
}

TEST_F(DateGroups, AnUndatedInputServesAllAndScenesMayDiffer) {
  write_raster("base.tif", {plus(0)});
  ASSERT_EQ(shell("rasterproc --calc 'A - B' --group day in/ base.tif 'out/{date}.tif'"), 0) << err;
  EXPECT_EQ(read_raster("out/2024-05-02.tif").at(7, 7), 4);
  write_raster("in/ndvi_2024-05-03.tif", {plus(10)},
               {.transform = {{500'040, 1, 0, 5'000'000, 0, -1}}});
  ASSERT_EQ(shell("rasterproc --calc A --group month 'in/*-05-*' 'wide/{date}.tif'"), 0) << err;
  const Cells may = read_raster("wide/2024-05.tif");
  EXPECT_EQ(may.size, (Size{80, 30}));
  EXPECT_EQ(may.at(1, 1), 5);
  EXPECT_EQ(may.at(41, 1), 11);
}

TEST_F(DateGroups, ATimeAxisIsReadOnlyOnceForAllItsRows) {
  ASSERT_EQ(shell("rasterproc --calc A --group day in/ cube.tif"), 0) << err;
  write_raster("zones.tif", {{{40, 30}, [](auto x, auto) { return x < 20 ? 1 : 2; }}}, {"Byte"});
  const std::string zonal = "rasterproc --kernel zonal --zones zones.tif --stat mean --group day ";
  ASSERT_EQ(shell(zonal + "in/ -"), 0) << err;
  const std::string of_files = out;
  EXPECT_TRUE(contains(of_files, "2024-05-02,2,33.5"));
  ASSERT_EQ(shell(zonal + "cube.tif -"), 0) << err;
  EXPECT_EQ(out, of_files);
  ASSERT_EQ(shell("rasterproc --kernel series --stat max --group year cube.tif 'y/{date}.tif'"), 0)
      << err;
  EXPECT_TRUE(agree(read_raster("y/2024.tif"), plus(4)));
}

TEST_F(DateGroups, PolygonsGiveEachDateTheRowsOfItsOwnJob) {
  write_text("zones.csv",
             "WKT,name\n\"POLYGON((500001.3 4999999,500033.1 4999990.2,500009 4999971.7,"
             "500001.3 4999999))\",field\n");
  write_raster("in/ndvi_2025-03-01.tif", {terrain({40, 30}, 0.1)});
  const std::string zonal = "rasterproc --kernel zonal --zones zones.csv --stat mean,area,median ";
  ASSERT_EQ(shell(zonal + "in/ndvi_2025-03-01.tif -"), 0) << err;
  const std::string row = out.substr(out.rfind("field,") + 6);
  ASSERT_EQ(shell(zonal + "--group day in/ -"), 0) << err;
  EXPECT_TRUE(contains(out, "field,2025-03-01," + row));
}

TEST_F(DateGroups, InNetcdfTheyAreATimeAxis) {
  if (!has_netcdf()) GTEST_SKIP() << "this GDAL has no netCDF";
  const std::string highest = "rasterproc --kernel series --stat max --group ";
  ASSERT_EQ(shell(highest + "month in/ months.nc"), 0) << err;
  ASSERT_EQ(shell(highest + "year months.nc 'y/{date}.tif'"), 0) << err;
  EXPECT_TRUE(agree(read_raster("y/2024.tif"), plus(4)));
}

TEST_F(DateGroups, AResumeSkipsThoseThatAreDone) {
  const std::string command =
      "rasterproc --kernel series --stat max --group year in/ 'o/{date}.tif'";
  ASSERT_EQ(shell(command), 0) << err;
  const auto written = std::filesystem::last_write_time("o/2023.tif");
  write_raster("in/ndvi_2025-02-01.tif", {plus(9)});
  ASSERT_EQ(shell(command + " --resume"), 0) << err;
  EXPECT_EQ(std::filesystem::last_write_time("o/2023.tif"), written);
  EXPECT_TRUE(agree(read_raster("o/2025.tif"), plus(9)));
}

TEST_F(DateGroups, MistakesAreNamed) {
  EXPECT_EQ(shell("rasterproc --calc A --group day in/ '{month}.tif'"), 2);
  EXPECT_TRUE(contains(err, "{date}"));
  write_raster("in/other.tif", {plus(0)});
  EXPECT_NE(shell("rasterproc --calc A --group day in/ '{date}.tif'"), 0);
  EXPECT_TRUE(contains(err, "other.tif has no date"));
}

}  // namespace
}  // namespace rasterproc::test
