// Coarser levels: their cells, the rays that use them, and their place in a job.

#include <atomic>
#include <cmath>
#include <filesystem>

#include "support/scenes.hpp"
#include "support/sky_references.hpp"

namespace rasterproc::test {
namespace {

class CoarserLevels : public JobTest {
 protected:
  const Cells hills = surface({700, 300}, [](double x, double y) {
    return std::round(64 *
                      (300 * std::sin(x / 90) * std::cos(y / 70) + 9 * std::sin(x / 7 + y / 5))) /
           64;
  });
  const RasterOptions options{.transform = {{5e5, 30, 0, 5e6, 0, -30}}};
  Job job = job_with({{write_raster("hills.tif", {hills}, options)}},
                     {{Kernel::find("horizon"), {{"azimuth", 76}, {"radius", "50km"}}}});
};

TEST_F(CoarserLevels, HoldTheMeansOfTheValidCellsInSquaresFromTheCorner) {
  const Cells ground = terrain({1100, 2}, 0.05);
  for (const int level : {1, 3, 10}) {
    const int side = 1 << level;
    // This goes to the middle of the cell's square, which is all of the raster's two rows.
    const Kernel kernel =
        pixel_kernel("//! param k int\n//! levels a k halo 1\n//! halo 0",
                     "const int side = 1 << k; const int2 own = position % side;"
                     "return coarse(a, k, (side - 1) / (real)2 - own.x, -position.y);");
    Job sweep = job_for(kernel, ground);
    step_of(sweep).parameters = {{"k", level}};
    const Cells got = run_in_several_tilings(sweep);
    for (std::int64_t x = 0; x < 1024; ++x) {
      double sum = 0;
      double count = 0;
      for (const double value : ground.part({x / side * side, 0, side, 2}).values) {
        sum += std::isnan(value) ? 0 : value;
        count += std::isnan(value) ? 0 : 1;
      }
      if (std::isnan(ground.at(x, 0))) continue;
      ASSERT_NEAR(got.at(x, 0), sum / count, 1e-4) << "level " << level << ", column " << x;
    }
  }
}

TEST_F(CoarserLevels, FarHorizonsAreNearlyThoseOfExactRaysWithTheSameBitsInAnyPart) {
  const Cells got = run_in_several_tilings(job);
  const Landscape land{hills, 30, 30, 50'000};
  std::vector<double> errors;
  for (std::int64_t cell = 0; cell < hills.size.area(); cell += 211)
    errors.push_back(
        std::abs(got.at(cell % 700, cell / 700) - land.horizon({cell % 700, cell / 700}, 76)));
  std::ranges::sort(errors);
  EXPECT_LT(errors[errors.size() * 99 / 100], 0.15);

  job.window = {131, 177, 41, 29};
  job.resources.device_memory_bytes = 4 << 20;
  EXPECT_TRUE(same_bits(run(job), got.part(*job.window)));
  write_tiles("tiles", hills, {350, 300});
  const std::string horizon = "rasterproc --kernel horizon --azimuth 76 --radius 9999 ";
  ASSERT_EQ(shell(horizon + "tiles all.tif && " + horizon + "tiles 'each/{name}.tif' && " +
                  horizon + "tiles job.rasterproc && rasterproc --calc A job.rasterproc read.tif"),
            0)
      << err;
  EXPECT_TRUE(same_bits(read_raster("each/t0.tif"), read_raster("all.tif").part({0, 0, 350, 300})));
  EXPECT_TRUE(same_bits(read_raster("read.tif"), read_raster("all.tif")));
}

TEST_F(CoarserLevels, RaysThatSkipLowGroundHaveTheBitsOfThoseThatSkipNone) {
  const Kernel thorough = Kernel::from_source(R"(//! rasterproc 1
//! input  dem
//! output horizon float32
//! param  azimuth float
//! param  radius distance = 20km
#undef any_cell
#define any_cell(condition) true
#include "skyline.h"
reals pixel(PIXELS) { return degrees(atan(horizon_toward(PIXEL_ARGS, azimuth))); }
)");
  const Cells rough = terrain({400, 90}, 0.02);
  const Cells hills = surface(rough.size, [&](double x, double y) {
    return rough.at(std::llround(x), std::llround(y)) / 20 +
           30 * std::sin(x / 23) * std::cos(y / 17);
  });
  for (const int azimuth : {80, 265}) {
    Job job = job_for(thorough, hills);
    step_of(job).parameters = {{"azimuth", azimuth}, {"near_cells", 32}};
    const Cells wanted = run(job);
    step_of(job).kernel = Kernel::find("horizon");
    EXPECT_TRUE(same_bits(run(job), wanted)) << azimuth;
  }
}

TEST_F(CoarserLevels, APlaneHasItsTrueHorizonAtEveryLevel) {
  const Cells plane = surface({1200, 3}, [](double x, double) { return x / 4; });
  EXPECT_TRUE(
      agree(compute("horizon", {{"azimuth", 90}, {"radius", 1e9}}, plane).part({0, 0, 1199, 3}),
            surface({1199, 3}, [](double, double) { return 14.036243; }), 0.06));
}

TEST_F(CoarserLevels, KeepAFarIslandInASeaOfMissingCells) {
  for (const double shore : {1001, 1006, 1011}) {
    const Cells sea = surface({1100, 20}, [&](double x, double) {
      return x < 40 ? 0 : x >= shore && x < shore + 3 ? 100 : NAN;
    });
    const Cells got = compute("horizon", {{"azimuth", 90}, {"radius", 1e9}}, sea);
    for (int x = 0; x < 40; ++x) EXPECT_NEAR(got.at(x, 9), 100 / (shore - x) * 57.2, 0.1) << x;
  }
}

TEST_F(CoarserLevels, BeginAfterTheNearCellsWhichSeeAMastWhole) {
  const Cells mast =
      surface({700, 5}, [](double x, double y) { return x == 600 && y == 2 ? 600 : 0; });
  EXPECT_LT(compute("horizon", {{"azimuth", 90}, {"radius", 999}}, mast).at(0, 2), 10);
  EXPECT_NEAR(
      compute("horizon", {{"azimuth", 90}, {"radius", 999}, {"near_cells", 601}}, mast).at(0, 2),
      45, 0.01);
}

TEST_F(CoarserLevels, AreMadeOfAnEarlierStepsResultToo) {
  ASSERT_EQ(shell("rasterproc --kernel gaussian --sigma 2 hills.tif smooth.tif && rasterproc "
                  "--kernel shadow --altitude 3 --radius 20km smooth.tif two.tif && "
                  "rasterproc --kernel gaussian --sigma 2 --kernel shadow --altitude 3 --radius "
                  "20km hills.tif one.tif"),
            0)
      << err;
  EXPECT_TRUE(same_bits(read_raster("one.tif"), read_raster("two.tif")));
}

TEST_F(CoarserLevels, AreResumedAndThenGone) {
  const Cells wanted = run(job);
  EXPECT_GT(report.plan.temporary_bytes, 200'000);
  std::filesystem::remove("out.tif");
  job.keeps_unfinished = true;
  std::atomic<std::int64_t> done = 0;
  EXPECT_FAILS(cancelled, "is done and kept",
               engine.run(job, {.on_progress = [&](const Progress& now) { done = now.done_cells; },
                                .should_stop = [&] { return done >= hills.size.area(); }}));
  job.resume = true;
  std::vector<std::int64_t> seen;
  engine.run(job, {.on_progress = [&](const Progress& now) { seen.push_back(now.done_cells); }});
  EXPECT_GE(seen.at(0), hills.size.area());
  EXPECT_TRUE(same_bits(read_raster("out.tif"), wanted));
  EXPECT_EQ(listing(), (Names{"hills.tif", "out.tif"}));
}

}  // namespace
}  // namespace rasterproc::test
