#include <cmath>

#include "core/rect.hpp"
#include "core/text.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

class JobGrids : public JobTest {
 protected:
  /// Expects the last output to have the grid and nearly the cells that gdalwarp gives for
  /// "in.tif".
  static void expect_as_gdalwarp(Names arguments, double tolerance) {
    SCOPED_TRACE(join(arguments, " "));
    arguments.insert(arguments.end(), {"-et", "0", "-ot", "Float32", "-dstnodata", "nan"});
    gdalwarp("in.tif", "warped.tif", arguments);
    EXPECT_TRUE(agree(read_raster("out.tif"), read_raster("warped.tif"), tolerance));
    const GeoTransform got = geotransform_of("out.tif");
    const GeoTransform wanted = geotransform_of("warped.tif");
    for (std::size_t i = 0; i < got.size(); ++i)
      EXPECT_NEAR(got[i], wanted[i], wanted[1] * 1e-6) << i;
    std::filesystem::remove("warped.tif");
  }
};

TEST_F(JobGrids, GiveTheGridAndCellsOfGdalwarpInAnotherCrs) {
  write_raster("in.tif", {terrain({80, 60}, 0.02)},
               {.transform = corner_at(0, 0, 30), .nodata = -9999});
  for (const std::string crs : {"EPSG:4326", "EPSG:3035", "EPSG:32633"}) {
    run(copying_job("in.tif", {{"dst-crs", crs}, {"resampling", "nearest"}}));
    expect_as_gdalwarp({"-t_srs", crs}, 0);
    EXPECT_TRUE(contains(gdalinfo("out.tif"), "ID[\"EPSG\"," + crs.substr(5) + "]"));
  }
  run(copying_job("in.tif", {{"dst-crs", "EPSG:32633"}}));
  expect_as_gdalwarp(
      {"-t_srs", "EPSG:32633", "-r", "bilinear", "-wo", "XSCALE=1", "-wo", "YSCALE=1"}, 1e-3);
}

TEST_F(JobGrids, ResampleAsGdalwarpDoesByEachMethod) {
  Cells cells = terrain({60, 48}, 0.02);
  for (double& value : cells.values) value = std::round(value / 4);
  write_raster("in.tif", {cells}, {.type = "Int16", .transform = corner_at(1, 2), .nodata = -1});
  for (const std::string method : {"nearest", "bilinear", "cubic", "average", "mode"}) {
    for (const std::string side : {"0.5", "3"}) {
      if (method == "mode" && side == "3") continue;  // ties are not in the contract
      Job job = copying_job("in.tif", {{"resolution", side}, {"resampling", method}});
      output_of(job).type = PixelType::float32;
      run(job);
      expect_as_gdalwarp({"-tr", side, side, "-r", method, "-wt", "Float32"}, 1e-3);
    }
  }
}

TEST_F(JobGrids, TakeTheCommonestClassByMode) {
  write_raster("in.tif", {{{4, 2}, std::vector<double>{1, 9, 5, 5, 9, 2, 3, 4}}}, {.type = "Byte"});
  EXPECT_TRUE(agree(run(copying_job("in.tif", {{"resolution", "2"}, {"resampling", "mode"}})),
                    {{2, 1}, std::vector<double>{9, 5}}));
}

TEST_F(JobGrids, ResampleUnscaledIntegersByNearestAndAllElseBilinearlyWithoutRounding) {
  const auto second_cell = [&](const RasterOptions& options) {
    write_raster("in.tif", {surface({4, 4}, [](double x, double) { return x + 1; })}, options);
    return run(copying_job("in.tif", {{"resolution", "0.5"}})).at(1, 3);
  };
  EXPECT_EQ(second_cell({.type = "Int16"}), 1);
  EXPECT_EQ(second_cell({}), 1.25);
  EXPECT_EQ(second_cell({.type = "Int16", .scale = 2}), 2.5);
}

TEST_F(JobGrids, OnlyMoveAnInputThatIsOnTheLatticeOfAnotherRaster) {
  const Cells ground = terrain({40, 30}, 0.1);
  write_raster("in.tif", {ground});
  const Rect other{-5, 7, 30, 40};
  write_piece("like.tif", ground, other, {.type = "Byte", .nodata = 0});
  EXPECT_TRUE(same_bits(run(copying_job("in.tif", {{"like", "like.tif"}, {"resampling", "cubic"}})),
                        ground.part(other)));
  EXPECT_EQ(geotransform_of("out.tif"), corner_at(-5, 7));
}

TEST_F(JobGrids, TakeTheCrsAndCellsOfAnotherRaster) {
  write_raster("in.tif", {terrain({50, 40})});
  const Names grid{"-t_srs", "EPSG:3857", "-ts", "61", "83"};
  gdalwarp("in.tif", "like.tif", grid);
  run(copying_job("in.tif", {{"like", "like.tif"}, {"resampling", "nearest"}}));
  expect_as_gdalwarp(grid, 0);
}

TEST_F(JobGrids, ResampleEachInputByItsOwnMethod) {
  const Cells ramp = surface({4, 4}, [](double x, double) { return x; });
  write_raster("in.tif", {ramp});
  ASSERT_EQ(shell("rasterproc --calc 'A - B' in.tif in.tif --resolution 0.5 --resampling "
                  "bilinear,nearest out.tif"),
            0)
      << err;
  EXPECT_TRUE(agree(read_raster("out.tif").part({1, 3, 2, 1}), {{2, 1}, std::vector{0.25, -0.25}}));
}

TEST_F(JobGrids, GiveTheSameBitsForEveryTileWindowAndThreadCount) {
  write_raster("in.tif", {terrain({820, 60}, 0.01)}, {.transform = corner_at(0, 0, 10)});
  for (const std::string method : {"bilinear", "cubic", "average"}) {
    Job job = slope_job("in.tif",
                        {{"dst-crs", "EPSG:32633"}, {"resolution", "14"}, {"resampling", method}});
    const Cells wanted = run(job);
    job.resources = {.tile = Size{97, 31}, .threads = 1};
    EXPECT_TRUE(same_bits(run(job), wanted)) << method;
    job.resources = {.threads = 5};
    const Rect window{490, 31, 60, 40};
    job.window = window;
    EXPECT_TRUE(same_bits(run(job), wanted.part(window))) << method;
  }
}

TEST_F(JobGrids, KeepHeightsInFeetWhenTheyAreBroughtToACrsInMetres) {
  const Cells ramp = surface({30, 30}, [](double x, double) { return 10 * x; });
  for (const char* unit : {"", "US survey foot"}) {
    write_raster("in.tif", {ramp},
                 {.transform = {{1e6, 10, 0, 2e5, 0, -10}}, .crs = "EPSG:2263", .unit = unit});
    EXPECT_NEAR(run(slope_job("in.tif", {{"dst-crs", "EPSG:32618"}})).at(15, 15), 45, 0.1) << unit;
  }
}

TEST_F(JobGrids, TakeLongitudesATurnApartForTheSamePlace) {
  const Cells globe = terrain({36, 6});
  const auto from = [](double west) {
    return RasterOptions{.transform = {{west, 10, 0, 30, 0, -10}}, .crs = "EPSG:4326"};
  };
  const Cells turned(globe.size, [&](auto x, auto y) { return globe.at((x + 18) % 36, y); });
  write_raster("in.tif", {globe}, from(0));
  write_raster("like.tif", {globe}, from(-180));
  EXPECT_TRUE(same_bits(run(copying_job("in.tif", {{"like", "like.tif"}})), turned));
  EXPECT_TRUE(same_bits(run(copying_job("in.tif", {{"bbox", "-100,0,-60,20"}})),
                        globe.part({26, 1, 4, 2})));

  write_raster("like.tif", {globe.part({0, 0, 4, 6})}, from(-95));
  const Cells halfway(
      {4, 6}, [&](auto x, auto y) { return (globe.at(26 + x, y) + globe.at(27 + x, y)) / 2; });
  EXPECT_TRUE(agree(run(copying_job("in.tif", {{"like", "like.tif"}})), halfway, 1e-3));
}

TEST_F(JobGrids, IntersectAGlobeWithARegionAcrossItsSeam) {
  const Cells globe = terrain({36, 6});
  write_raster("in.tif", {globe}, {.transform = {{0, 10, 0, 30, 0, -10}}, .crs = "EPSG:4326"});
  write_raster("region.tif", {terrain({4, 6})},
               {.transform = {{-20, 10, 0, 30, 0, -10}}, .crs = "EPSG:4326"});
  Job job = copying_job("in.tif", {{"extent", "intersection"}});
  job.inputs.push_back({"region.tif"});
  step_of(job).kernel = Kernel::from_expression("A + 0 * B");
  EXPECT_TRUE(
      agree(run(job), Cells({4, 6}, [&](auto x, auto y) { return globe.at((x + 34) % 36, y); })));
}

class GridChoice : public InFolder {
 protected:
  GridChoice() {
    write_raster("coarse.tif", {terrain({10, 10})},
                 {.type = "Int16", .transform = corner_at(1, 1, 4)});
    write_raster("fine.tif", {terrain({20, 30})}, {.transform = corner_at(20, -10, 2)});
  }

  static Outline of_both(const JobOptions& options, const std::string& second = "fine.tif") {
    Job job = copying_job("coarse.tif", options);
    job.inputs.push_back({second});
    step_of(job).kernel = Kernel::from_expression("A + B");
    return outline(job);
  }

  static void expect_grid(const JobOptions& options, const GeoTransform& transform, Size size) {
    SCOPED_TRACE(testing::PrintToString(options));
    const RasterInfo output = of_both(options).outputs.at(0);
    EXPECT_EQ(output.georeference.transform, transform);
    EXPECT_EQ(std::pair(output.size.width, output.size.height), std::pair(size.width, size.height));
  }
};

TEST_F(GridChoice, TakesTheLatticeOfTheFirstInputWithThoseCellsOrElseWholeMultiples) {
  expect_grid({{"resampling", "bilinear"}}, corner_at(1, 1, 4), {10, 10});
  expect_grid({{"resolution", "lowest"}}, corner_at(1, 1, 4), {10, 10});
  expect_grid({{"resolution", "4"}}, corner_at(1, 1, 4), {10, 10});
  expect_grid({{"resolution", "highest"}}, corner_at(0, 0, 2), {21, 21});
  expect_grid({{"resolution", "2"}}, corner_at(0, 0, 2), {21, 21});
  expect_grid({{"resolution", "10,5"}}, {500'000, 10, 0, 5'000'000, 0, -5}, {5, 9});
}

TEST_F(GridChoice, GrowsAnIntersectionOrAUnionToWholeCells) {
  expect_grid({{"extent", "intersection"}}, corner_at(17, 1, 4), {6, 10});
  expect_grid({{"extent", "union"}}, corner_at(1, -11, 4), {15, 16});
  expect_grid({{"extent", "intersection"}, {"resolution", "highest"}}, corner_at(20, 0, 2),
              {11, 21});
}

TEST_F(GridChoice, RefusesInputsOnDifferentGridsAndNamesTheOptions) {
  for (const char* saying : {"coarse.tif and fine.tif are not on the same grid",
                             "GridRequest::like", "GridRequest::resolution", "GridRequest::extent"})
    EXPECT_FAILS(input, saying, of_both({}));
}

TEST_F(GridChoice, RefusesOptionsThatGiveNoGrid) {
  for (const auto& option :
       JobOptions{{"dst-crs", "EPSG:3857"}, {"resolution", "2"}, {"extent", "union"}})
    EXPECT_FAILS(usage, "gives the whole grid", of_both({{"like", "fine.tif"}, option}));
  for (const char* value : {"0", "-2", "2,0", "nan", "inf", "fine", "1,2,3", ""})
    EXPECT_FAILS(usage, "resolution", of_both({{"resolution", value}}));
  EXPECT_FAILS(usage, "union", of_both({{"extent", "both"}}));
  EXPECT_FAILS(usage, "bilinear", of_both({{"resampling", "lanczos"}}));
  EXPECT_FAILS(usage, "Lambert", of_both({{"dst-crs", "Lambert 1066"}}));
  EXPECT_FAILS(input, "10^9", of_both({{"resolution", "1e-9"}}));
}

TEST_F(GridChoice, RefusesInputsThatHaveNoPlaceOnTheGrid) {
  const Cells cells = terrain({4, 4});
  write_raster("far.tif", {cells}, {.transform = corner_at(41, 0)});
  write_raster("no_crs.tif", {cells}, {.crs = ""});
  write_raster("nowhere.tif", {cells}, {.transform = std::nullopt, .crs = ""});
  EXPECT_FAILS(input, "far.tif shares no ground", of_both({{"extent", "intersection"}}, "far.tif"));
  EXPECT_FAILS(input, "no_crs.tif has no CRS", of_both({{"dst-crs", "EPSG:3857"}}, "no_crs.tif"));
  EXPECT_FAILS(input, "nowhere.tif", of_both({{"extent", "union"}}, "nowhere.tif"));
  EXPECT_FAILS(input, "nowhere.tif has no geotransform", of_both({{"like", "nowhere.tif"}}));
  EXPECT_FAILS(input, "absent.tif", of_both({{"like", "absent.tif"}}));
}

}  // namespace
}  // namespace rasterproc::test
