#include <fmt/format.h>

#include <filesystem>
#include <numbers>

#include "support/dice.hpp"
#include "support/scenes.hpp"
#include "support/whole_references.hpp"

namespace rasterproc::test {
namespace {

class LinesOfSight : public JobTest {
 protected:
  /// A cell's centre on the default grid.
  static std::string place_of(Point cell) {
    return fmt::format("{}.5,{}.5", 500'000 + cell.x, 4'999'999 - cell.y);
  }

  const Cells hills = surface({170, 150}, [](double x, double y) {
    return static_cast<float>(6 * std::sin(x / 13 + std::cos(y / 9)) +
                              4 * std::cos(y / 7 - x / 23) +
                              std::sin(x * 0.9) * std::sin(y * 0.7) / 2);
  });
};

TEST_F(LinesOfSight, AgreeWithExactOnes) {
  for (const Point eye : {Point{80, 70}, {0, 149}, {160, 11}}) {
    const Cells got =
        compute("viewshed", {{"observers", place_of(eye)}, {"height", 8}}, hills, {}, {"needed"});
    const Cells wanted = Land().needed(hills, eye, 8);
    int other_answers = 0;
    int far_out = 0;
    for (std::size_t cell = 0; cell < got.values.size(); ++cell) {
      other_answers += (got.values[cell] == 0) != (wanted.values[cell] == 0) ? 1 : 0;
      far_out += std::abs(got.values[cell] - wanted.values[cell]) > 0.05 ? 1 : 0;
    }
    EXPECT_LT(other_answers, hills.size.area() * 3 / 1000);
    EXPECT_LT(far_out, hills.size.area() / 50);
  }
}

TEST_F(LinesOfSight, HoldWhenEyeAndTargetChangePlaces) {
  const Point mast{60, 90};
  const Cells needed =
      compute("viewshed", {{"observers", place_of(mast)}, {"height", 9}}, hills, {}, {"needed"});
  Dice dice(2);
  Job job = job_for(Kernel::find("viewshed"), hills);
  for (int round = 0; round < 20; ++round) {
    const Point cell{dice.between(0, 169), dice.between(0, 149)};
    for (const double margin : {-0.2, 0.2}) {
      const double height = needed.at(cell.x, cell.y) + margin;
      if (height < 0) continue;
      step_of(job).parameters = {
          {"observers", place_of(cell)}, {"height", height}, {"target_height", 9}};
      EXPECT_EQ(run(job).at(mast.x, mast.y), margin > 0 ? 1 : 0) << cell.x << ", " << cell.y;
    }
  }
}

TEST_F(LinesOfSight, EndAtTheHorizonOfASphereInDegreesFeetAndOverTheSeam) {
  const auto cells_seen = [&](Size size, const std::string& eye, const RasterOptions& options,
                              double refraction) {
    const Cells sea(size, [](auto, auto) { return 0; });
    return static_cast<double>(std::ranges::count(
        compute("viewshed", {{"observers", eye}, {"height", "100m"}, {"refraction", refraction}},
                sea, options)
            .values,
        1));
  };
  const double disc = std::numbers::pi * 2 * 6'371'000 * 100;
  const RasterOptions metres{.transform = {{450'000, 250, 0, 5e6, 0, -250}}};
  EXPECT_NEAR(cells_seen({400, 400}, "500100,4950100", metres, 0) * 250 * 250 / disc, 1, 0.02);
  EXPECT_NEAR(cells_seen({400, 400}, "500100,4950100", metres, 0.25) * 250 * 250 / disc, 4 / 3.0,
              0.02);
  const RasterOptions feet{.transform = {{8e5, 1000, 0, 4e5, 0, -1000}}, .crs = "EPSG:2263"};
  EXPECT_NEAR(cells_seen({300, 300}, "950500,250500", feet, 0) * 304.8 * 304.8 / disc, 1, 0.02);
  const RasterOptions ring{.transform = {{-180, 0.02, 0, 60.4, 0, -0.01}}, .crs = "EPSG:4326"};
  EXPECT_NEAR(cells_seen({18'000, 80}, "179.95,60.005", ring, 0) * 1116 * 1114 / disc, 1, 0.04);
}

TEST_F(LinesOfSight, ReadNothingBeyondTheRadius) {
  const Cells ground = terrain({2100, 520});
  const Names tiles = write_tiles("tiles", ground, {700, 520});
  Job job = job_with({{"tiles"}}, {{Kernel::find("viewshed"),
                                    {{"observers", place_of({50, 30})}, {"radius", "40m"}}}});
  const Cells wanted = run(job);
  EXPECT_EQ(wanted.at(2000, 30), 0);
  std::filesystem::resize_file(tiles[2], 5000);
  EXPECT_TRUE(same_bits(run(job), wanted));
  step_of(job).parameters.erase("radius");
  EXPECT_FAILS(input, "t2.tif", run(job));
}

TEST_F(LinesOfSight, NameAnObserverThatCannotBeUsed) {
  Job job = job_for(Kernel::find("viewshed"), hills);
  const auto with = [&](const std::string& rows, const std::string& height) {
    step_of(job).parameters = {{"observers", write_text("masts.csv", "x,y,tip\n" + rows)},
                               {"height", height}};
    return run(job);
  };
  const std::string mast = place_of({9, 9}) + ",30\n";
  EXPECT_TRUE(same_bits(with(mast + "7,45,30\n", "tip"), with(mast, "30")));
  with(mast + "7,45,30\n", "TIP");
  EXPECT_TRUE(contains(report.warnings.at(0), "masts.csv, line 3 lies outside the raster"));
  EXPECT_FAILS(input, "line 2: it lies outside the raster", with("7,45,30\n", "2"));
  EXPECT_FAILS(usage, "line 3: its 'tip' is empty", with(mast + place_of({5, 5}) + ",\n", "tip"));
  EXPECT_FAILS(usage, "'hub'", with(mast, "hub"));
  EXPECT_FAILS(usage, "'-2' is neither", with(mast, "-2"));
}

}  // namespace
}  // namespace rasterproc::test
