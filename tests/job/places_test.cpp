// What a kernel knows of the ground: a cell's place, the true ground, and lengths on any grid.

#include <cmath>

#include "support/jobs.hpp"
#include "support/references.hpp"

namespace rasterproc::test {
namespace {

class PlacesAndLengths : public JobTest {
 protected:
  Cells on_true_ground(const Step& step, const Cells& dem, const RasterOptions& options) {
    Job job = job_with({{write_raster("in.tif", {dem}, options)}}, {step});
    job.true_ground = true;
    return run_in_several_tilings(job);
  }

  /// The columns and rows from which a spike in the middle changes the result.
  std::pair<std::int64_t, std::int64_t> reach_of(const std::string& kernel,
                                                 const std::map<std::string, Value>& parameters) {
    const Cells got = compute(
        kernel, parameters, {{61, 61}, [](auto x, auto y) { return x == 30 && y == 30 ? 1e4 : 0; }},
        at_60_north);
    std::pair<std::int64_t, std::int64_t> reach;
    for (std::int64_t i = 1; i < 25; ++i) {
      if (got.at(30 + i, 30) != got.at(56, 56)) reach.first = i;
      if (got.at(30, 30 + i) != got.at(56, 56)) reach.second = i;
    }
    return reach;
  }

  /// Its cells measure 55.8 by 111.4 m.
  const RasterOptions at_60_north{.transform = {{10, 0.001, 0, 60.03, 0, -0.001}},
                                  .crs = "EPSG:4326"};
  /// Its cells measure 15.04 m.
  const RasterOptions mercator{.transform = {{1e6, 30, 0, 8'362'773.5, 0, -30}},
                               .crs = "EPSG:3395"};
};

TEST_F(PlacesAndLengths, AKernelKnowsItsCellsPlace) {
  // From the South Pole, 90 E lies to the right. 75 S is 1,638,783 m away.
  const RasterOptions polar{.transform = {{1'638'783.24 - 1650, 100, 0, 50, 0, -100}},
                            .crs = "EPSG:3031"};
  for (const auto& [name, wanted] : std::map<std::string, double>{{"latitude", -75},
                                                                  {"longitude", 90},
                                                                  {"true_north", 90},
                                                                  {"map_x", 1'638'783.25},
                                                                  {"map_y", 0}}) {
    const Job job = job_for(pixel_kernel("//! place\n//! halo 0", "return " + name + ";"),
                            terrain({40, 9}), polar);
    EXPECT_NEAR(run_in_several_tilings(job).at(16, 0), wanted, name == "map_x" ? 0.2 : 1e-3)
        << name;
  }
}

TEST_F(PlacesAndLengths, OnTheTrueGroundSizesAndDirectionsAreEachCellsOwn) {
  const Cells ramp = surface({40, 9}, [](double x, double) { return x * 15.0378; });
  EXPECT_NEAR(on_true_ground({Kernel::find("slope")}, ramp, mercator).at(20, 2), 45, 0.01);
  EXPECT_TRUE(report.warnings.empty());
  EXPECT_NEAR(
      on_true_ground({Kernel::find("horizon"), {{"azimuth", 90}}}, ramp, mercator).at(20, 2), 45,
      0.01);
  EXPECT_NEAR(
      on_true_ground({Kernel::find("svf"), {{"directions", 4}, {"radius", "50m"}}}, ramp, mercator)
          .at(20, 4),
      1 - std::sqrt(0.5) / 4, 1e-3);
  EXPECT_EQ(
      on_true_ground({Kernel::find("focal"), {{"stat", "max"}, {"radius", "50m"}}}, ramp, mercator)
          .at(20, 4),
      static_cast<float>(ramp.at(23, 4)));
  EXPECT_NEAR(on_true_ground({Kernel::find("aspect")}, ramp,
                             {.transform = {{1'638'183, 30, 0, 75, 0, -30}}, .crs = "EPSG:3031"})
                  .at(20, 2),
              180, 0.01);
  EXPECT_FAILS(usage, "no geographic or projected CRS",
               on_true_ground({Kernel::find("slope")}, ramp, {.crs = ""}));
}

TEST_F(PlacesAndLengths, ALengthReachesAsFarOnTheGroundAlongEachAxis) {
  const std::pair<std::int64_t, std::int64_t> wanted{10, 5};
  for (const char* shape : {"square", "circle"}) {
    for (const char* stat : {"mean", "max", "stddev"})
      EXPECT_EQ(reach_of("focal", {{"stat", stat}, {"shape", shape}, {"radius", "570m"}}), wanted)
          << shape << " " << stat;
  }
  EXPECT_EQ(reach_of("focal", {{"stat", "percentile"}, {"percentile", 100}, {"radius", "570m"}}),
            wanted);
  for (const char* kernel : {"local_relief", "svf"})
    EXPECT_EQ(reach_of(kernel, {{"radius", "570m"}}), wanted) << kernel;
  EXPECT_EQ(reach_of("gaussian", {{"sigma", "180m"}}), wanted);
  EXPECT_EQ(reach_of("shadow", {{"radius", "570m"}, {"azimuth", 270}}).first, 10);
  EXPECT_EQ(reach_of("shadow", {{"radius", "570m"}, {"azimuth", 0}}).second, 5);

  // One high ray alone leaves a cell flat, so this one stands in a yard.
  const auto landform_within = [this](std::int64_t columns, std::int64_t rows) {
    const Cells yard({61, 61}, [=](auto x, auto y) {
      return std::abs(x - 30) >= columns || std::abs(y - 30) >= rows ? 1e4 : 0;
    });
    return compute("geomorphons", {{"radius", "570m"}}, yard, at_60_north).at(30, 30);
  };
  const double flat = 1;
  EXPECT_NE(landform_within(10, 5), flat);
  EXPECT_EQ(landform_within(11, 6), flat);

  const Cells filled = compute(
      "fill_voids", {{"radius", "570m"}},
      {{61, 61}, [](auto x, auto y) { return x == 30 && y == 30 ? 1 : missing; }}, at_60_north);
  EXPECT_EQ(filled.at(40, 30) + filled.at(30, 35), 2);
  EXPECT_TRUE(std::isnan(filled.at(41, 30)) && std::isnan(filled.at(30, 36)));
  const Cells ones(filled.size, [](auto, auto) { return 1; });
  EXPECT_TRUE(agree(compute("local_dominance", {{"min_radius", "200m"}, {"max_radius", "570m"}},
                            ones, at_60_north),
                    ones, 1e-5));
}

TEST_F(PlacesAndLengths, EachRowHasItsOwnWindow) {
  const Cells ones({80, 71}, [](auto, auto) { return 1; });
  const Cells counts = compute("focal", {{"stat", "sum"}, {"radius", "340km"}}, ones,
                               {.transform = {{0, 1, 0, 70.5, 0, -1}}, .crs = "EPSG:4326"});
  EXPECT_EQ(counts.at(40, 10), 13 * 7);
  EXPECT_EQ(counts.at(40, 60), 7 * 7);
}

TEST_F(PlacesAndLengths, AKernelFileMustOptIn) {
  const std::string header = "//! param radius distance = 570m\n//! halo radius\n";
  const Cells dem = terrain({9, 61});
  EXPECT_FAILS(usage, "does not declare 'any_grid'",
               run(job_for(pixel_kernel(header, "return radius;"), dem, at_60_north)));
  EXPECT_NEAR(run(job_for(pixel_kernel(header + "//! any_grid", "return cells_of(radius).y;"), dem,
                          at_60_north))
                  .at(0, 30),
              5.116, 1e-3);
}

}  // namespace
}  // namespace rasterproc::test
