#include <cmath>
#include <numbers>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

double degrees_for(double rise) { return std::atan(rise) * 180 / std::numbers::pi; }

class Slope : public JobTest {
 protected:
  /// The slope of a ramp that rises by `step` from column to column.
  double slope_of_ramp(const RasterOptions& options, double step = 1, double base = 0) {
    return run(slope_of(surface({5, 5}, [=](double x, double) { return base + step * x; }),
                        options))
        .at(2, 2);
  }
};

TEST_F(Slope, EqualsTheTiltOfAPlane) {
  Job job = slope_of(surface({40, 30}, [](double x, double y) { return 100 + 3 * x - 2 * y; }),
                     {.transform = {{0, 4, 0, 0, 0, -2}}});
  const auto everywhere = [](double value) {
    return surface(
        {40, 30}, [=](double, double) { return value; }, true);
  };
  EXPECT_TRUE(agree(run(job), everywhere(degrees_for(1.25)), 1e-5));
  step_of(job).parameters = {{"unit", "percent"}, {"z_factor", -2}};
  EXPECT_TRUE(agree(run(job), everywhere(250), 1e-4));
}

TEST_F(Slope, BothAlgorithmsAreExactOnAParaboloid) {
  const auto bowl = [](double x, double y) {
    return ((x - 20) * (x - 20) + 3 * (y - 9) * (y - 9) + x * y) / 32;
  };
  const auto steepness = [](double x, double y) {
    return degrees_for(std::hypot(2 * (x - 20) + y, 6 * (y - 9) + x) / 32);
  };
  Job job = slope_of(surface({60, 50}, bowl));
  for (const char* algorithm : {"horn", "zevenbergen_thorne"}) {
    step_of(job).parameters = {{"algorithm", algorithm}};
    EXPECT_TRUE(agree(run(job), surface({60, 50}, steepness, true), 2e-5)) << algorithm;
  }
}

TEST_F(Slope, OnlyHornUsesTheCornerCells) {
  Job job = slope_of({{3, 3}, {0, 0, 8, 0, 0, 0, 0, 0, 0}});
  EXPECT_NEAR(run(job).at(1, 1), degrees_for(std::sqrt(2)), 1e-5);
  step_of(job).parameters = {{"algorithm", "zevenbergen_thorne"}};
  EXPECT_EQ(run(job).at(1, 1), 0);
}

TEST_F(Slope, CellsAroundAHoleAreMissingHoweverItIsMarked) {
  const Cells ground =
      surface({9, 9}, [](double x, double y) { return x == 4 && y == 4 ? missing : x; });
  const Cells wanted = surface(
      {9, 9},
      [](double x, double y) { return std::abs(x - 4) < 2 && std::abs(y - 4) < 2 ? missing : 45; },
      true);
  for (const RasterOptions& options : {RasterOptions{},
                                       {.nodata = -9999.9},
                                       {.nodata = -3.4028234663852886e38},
                                       {.type = "Int16", .nodata = -32768},
                                       {.type = "Byte", .mask = true}}) {
    Job job = slope_of(ground, options);
    EXPECT_TRUE(agree(run(job), wanted, 1e-5));
    step_of(job).parameters = {{"algorithm", "zevenbergen_thorne"}};
    EXPECT_TRUE(agree(run(job), wanted, 1e-5));
  }
}

TEST_F(Slope, FollowsTheLatitudeOnADegreeGrid) {
  EXPECT_NEAR(
      slope_of_ramp({.transform = {{10, 0.0003, 0, 60.00075, 0, -0.0003}}, .crs = "EPSG:4326"}),
      3.4186, 1e-3);

  // On a sphere, a cell is R cos(latitude) times its angle wide.
  Job job = slope_of(surface({20, 160}, [](double x, double) { return 50'000 * x; }),
                     {.transform = {{0, 1, 0, 80, 0, -1}}, .crs = "+proj=longlat +R=6000000"});
  job.resources.tile = {7, 11};
  const auto steepness = [](double, double y) {
    constexpr double degree = std::numbers::pi / 180;
    return degrees_for(50'000 / (6e6 * degree * std::cos((79.5 - y) * degree)));
  };
  EXPECT_TRUE(agree(run(job), surface({20, 160}, steepness, true), 1e-4));
}

TEST_F(Slope, HonoursUnitsAndScale) {
  const std::array<double, 6> new_york{1e6, 1, 0, 2e5, 0, -1};
  EXPECT_NEAR(slope_of_ramp({.transform = new_york, .crs = "EPSG:2263"}), 45, 1e-4);
  EXPECT_NEAR(slope_of_ramp({.transform = new_york, .crs = "EPSG:2263", .unit = "m"}),
              degrees_for(3937.0 / 1200), 1e-4);
  EXPECT_NEAR(slope_of_ramp({.unit = "ft"}), degrees_for(0.3048), 1e-4);
  EXPECT_NEAR(slope_of_ramp({.crs = "EPSG:26918+6360"}), degrees_for(1200.0 / 3937), 1e-4);
  EXPECT_NEAR(slope_of_ramp({.type = "Int16", .scale = 0.01, .offset = 5}), degrees_for(0.01),
              1e-4);
  EXPECT_TRUE(report.warnings.empty());
  EXPECT_NEAR(slope_of_ramp({.unit = "cubit"}), 45, 1e-4);
  EXPECT_TRUE(contains(report.warnings.at(0), "the unit 'cubit' is not a length"));
}

TEST_F(Slope, DoesNotDependOnGridRotation) {
  EXPECT_NEAR(slope_of_ramp({.transform = {{9, 2, 0, 9, 0, 2}}}), degrees_for(0.5), 1e-4);
  EXPECT_NEAR(slope_of_ramp({.transform = {{0, 1.6, 1.2, 0, 1.2, -1.6}}}), degrees_for(0.5), 1e-4);
  EXPECT_NEAR(slope_of_ramp({.transform = std::nullopt, .crs = ""}), 45, 1e-4);
}

TEST_F(Slope, WarnsOfMetresThatAreLabelledDegrees) {
  slope_of_ramp({.crs = "EPSG:4326"});
  EXPECT_TRUE(contains(report.warnings.at(0), "rows lie beyond 90 degrees"));
}

TEST_F(Slope, KeepsMillimetreDifferencesInFloat64Heights) {
  EXPECT_NEAR(
      slope_of_ramp({.type = "Float64", .transform = {{0, 0.1, 0, 0, 0, -0.1}}}, 0.001, 4000),
      degrees_for(0.01), 1e-6);
  EXPECT_EQ(report.plan.precision, Precision::float64);
}

}  // namespace
}  // namespace rasterproc::test
