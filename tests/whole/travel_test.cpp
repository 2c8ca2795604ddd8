#include <filesystem>

#include "support/scenes.hpp"
#include "support/tables.hpp"

namespace rasterproc::test {
namespace {

class TravelCosts : public TableTest {
 protected:
  static Cells even(Size size) {
    return {size, [](auto, auto) { return 1; }};
  }

  const std::string corner = "500000.5,4999999.5";
};

TEST_F(TravelCosts, AreForEachMetreInDegreesAndFeet) {
  const RasterOptions globe{.transform = {{-180.5, 1, 0, 60.5, 0, -1}}, .crs = "EPSG:4326"};
  const Cells costs = compute("cost_distance", {{"sources", "179,0"}}, even({360, 61}), globe);
  EXPECT_NEAR(costs.at(1, 60), 2 * 111'319.5, 2);
  EXPECT_NEAR(costs.at(359, 0), 6'654'072.8, 200);  // along WGS 84's meridian
  const RasterOptions feet{.transform = {{1e6, 10, 0, 2e5, 0, -10}}, .crs = "EPSG:2263"};
  EXPECT_NEAR(
      compute("cost_distance", {{"sources", "1000005,199995"}}, even({11, 2}), feet).at(10, 0),
      30.48, 1e-3);
}

TEST_F(TravelCosts, ComeFromLinesAndPolygonsByTheirNumbers) {
  const std::string sources =
      write_features("sources.geojson", {line_text_of({{0.5, 0.5}, {0.5, 8.5}}),
                                         text_of({{{15, 0}, {20, 0}, {20, 9}, {15, 9}, {15, 0}}})});
  const Cells costs = compute("cost_distance", {{"sources", sources}}, even({20, 9}), {},
                              {"cost_distance", "nearest"});
  EXPECT_TRUE(agree(costs, surface(costs.size, [](double x, double) {
                      return std::max(0.0, std::min(x, 15 - x));
                    })));
  EXPECT_TRUE(agree(read_raster("out.tif", 2),
                    surface(costs.size, [](double x, double) { return x < 8 ? 1 : 2; })));
}

TEST_F(TravelCosts, PathsGoRoundBarriersAndAPointWithoutOneKeepsItsRow) {
  const Cells walled({7, 4},
                     [](auto x, auto y) { return (x == 2 && y < 2) || x == 5 ? missing : 1; });
  write_text("homes.csv", "x,y\n500004.5,4999999.5\n500006.5,4999999.5\n");
  const FeatureTable paths =
      table_of(job_with({{write_raster("in.tif", {walled})}},
                        {step("cost_paths", {{"sources", corner}, {"points", "homes.csv"}})}));
  EXPECT_NEAR(numbers_in(paths, "length").at(0), 4 * std::sqrt(2), 1e-9);
  EXPECT_EQ(paths_in(paths.shapes.at(0)).at(0).at(0),
            (Path{{4.5, 0.5}, {3.5, 1.5}, {2.5, 2.5}, {1.5, 1.5}, {0.5, 0.5}}));
  EXPECT_TRUE(std::isnan(numbers_in(paths, "cost").at(1)));
  EXPECT_TRUE(contains(report.warnings.at(0), "homes.csv, line 3 reaches no source"));
}

TEST_F(TravelCosts, ReadNothingBeyondTheLimit) {
  const Names tiles = write_tiles("tiles", even({4200, 520}), {1400, 520});
  std::filesystem::resize_file(tiles[2], 5000);
  Job job =
      job_with({{"tiles"}}, {step("cost_distance", {{"sources", corner}, {"max_cost", 700}})});
  const Cells costs = run(job);
  EXPECT_TRUE(costs.at(700, 0) == 700 && std::isnan(costs.at(701, 0)));
  step_of(job).parameters["max_cost"] = 3000;
  EXPECT_FAILS(input, "t2.tif", run(job));
}

TEST_F(TravelCosts, NameANegativeFrictionAndSourcesThatCannotBeUsed) {
  EXPECT_FAILS(input, "the friction in column 2, row 0 is negative",
               compute("cost_distance", {{"sources", corner}}, {{3, 1}, {1, missing, -1}}));
  EXPECT_FAILS(input, "lies on a valid cell",
               compute("cost_distance", {{"sources", corner}}, {{2, 1}, {missing, 1}}));
  EXPECT_FAILS(input, "outside the raster",
               compute("cost_distance", {{"sources", "9,45"}}, even({3, 3})));
}

}  // namespace
}  // namespace rasterproc::test
