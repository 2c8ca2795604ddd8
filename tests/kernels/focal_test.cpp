// The kernels over wide windows against their definitions in double precision.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/jobs.hpp"
#include "support/references.hpp"

namespace rasterproc::test {
namespace {

class FocalKernels : public JobTest {
 protected:
  void expect_focal(const Cells& cells, const std::string& stat, double radius, bool circle,
                    double tolerance, const RasterOptions& options = {}) {
    EXPECT_TRUE(
        agree(compute("focal",
                      {{"stat", stat}, {"radius", radius}, {"shape", circle ? "circle" : "square"}},
                      cells, options),
              focal(cells, stat, radius, circle), tolerance))
        << stat << " " << radius << (circle ? " circle" : "");
  }

  const Cells ground = terrain({47, 36}, 0.1);
};

class Focal : public FocalKernels, public testing::WithParamInterface<std::string> {};

TEST_P(Focal, MatchesItsDefinitionForSmallAndWideWindows) {
  // The left has few distinct values and the right many, so that there are ties and the mode uses
  // both its algorithms.
  const Cells cells{ground.size, [this](auto x, auto y) {
                      return x < 25 ? std::round(ground.at(x, y) / 4)
                                    : std::round(ground.at(x, y) * 4) / 16;
                    }};
  const double tolerance = GetParam() == "mean" || GetParam() == "stddev" ? 3e-5 : 0;
  expect_focal(cells, GetParam(), 1, false, tolerance);
  expect_focal(cells, GetParam(), 13.5, true, tolerance);
  expect_focal(cells, GetParam(), 14, false, tolerance);
}

INSTANTIATE_TEST_SUITE_P(Each, Focal,
                         testing::Values("mean", "sum", "min", "max", "range", "stddev", "median",
                                         "mode"));

TEST_F(FocalKernels, AWindowMayBeOneCellOrWiderThanTheRaster) {
  const Cells small = ground.part({0, 0, 20, 9});
  expect_focal(small, "stddev", 0, false, 0);
  expect_focal(small, "mean", 5, false, 2e-4);
  expect_focal(small, "mean", 500, false, 2e-4);
  expect_focal(small, "mode", 25, false, 0);
  EXPECT_FAILS(usage, "the radius of a median, a percentile or a mode may be 500 cells",
               compute("focal", {{"stat", "mode"}, {"radius", 501}}, small));
}

TEST_F(FocalKernels, APercentileIsLinearBetweenRanksAndFillGivesItToMissingCellsToo) {
  const Cells holed{ground.size,
                    [this](auto x, auto y) { return x < 7 && y < 7 ? missing : ground.at(x, y); }};
  for (const double percent : {0.0, 12.5, 30.0, 100.0}) {
    EXPECT_TRUE(agree(
        compute("focal",
                {{"stat", "percentile"}, {"percentile", percent}, {"radius", 2}, {"fill", true}},
                holed),
        focal(holed, "percentile", 2, false, true, percent), 2e-4))
        << percent;
  }
  EXPECT_FAILS(usage, "101 is outside [0, 100]", compute("focal", {{"percentile", 101}}, holed));
}

TEST_F(FocalKernels, AWidePercentileSlidesAcrossBlocksHolesTiesAndBothSigns) {
  const Cells cells{{150, 90}, [rough = terrain({150, 90}, 0.05)](auto x, auto y) {
                      if (x > 50 && x < 75 && y > 55) return missing;
                      return x < 100 ? rough.at(x, y) - 800 : std::round(rough.at(x, y) / 8);
                    }};
  for (const double percent : {0.0, 37.5, 100.0}) {
    EXPECT_TRUE(agree(
        compute("focal",
                {{"stat", "percentile"}, {"percentile", percent}, {"radius", 5}, {"fill", true}},
                cells),
        focal(cells, "percentile", 5, false, true, percent), 2e-4))
        << percent;
  }
}

TEST_F(FocalKernels, AWideCircleHoldsEachOfItsCellsOnce) {
  const Cells numbered{{331, 331},
                       [](auto x, auto y) { return static_cast<double>((7 * x + 13 * y) % 31); }};
  Job job = job_for(Kernel::find("focal"), numbered);
  step_of(job).parameters = {{"stat", "sum"}, {"radius", 161.5}, {"shape", "circle"}};
  job.window = {165, 165, 1, 1};
  double sum = 0;
  for (int y = 0; y < 331; ++y) {
    for (int x = 0; x < 331; ++x)
      sum += std::hypot(x - 165, y - 165) <= 161.5 ? numbered.at(x, y) : 0;
  }
  EXPECT_EQ(run(job).at(0, 0), sum);
}

TEST_F(FocalKernels, FillLeavesAWindowWithoutAValidCellMissing) {
  const Cells holed{ground.size, [this](auto x, auto y) {
                      return x > 9 && x < 30 && y > 5 ? missing : ground.at(x, y);
                    }};
  // A small window is summed at once, and a wide one in passes.
  EXPECT_TRUE(agree(compute("focal", {{"stat", "sum"}, {"fill", true}}, holed),
                    focal(holed, "sum", 1, false, true)));
  EXPECT_TRUE(agree(compute("focal", {{"radius", 8}, {"fill", true}}, holed),
                    focal(holed, "mean", 8, false, true), 3e-4));
}

TEST_F(FocalKernels, StddevOfLargeValuesIsAccurateInSinglePrecision) {
  const Cells large{ground.size, [this](auto x, auto y) {
                      return 1e7 + std::round(std::fmod(ground.at(x, y), 1) * 4);
                    }};
  expect_focal(large, "stddev", 14, false, 1e-4);
}

TEST_F(FocalKernels, TheMeanOfAWideCircleDoesNotDrift) {
  Job job =
      job_for(Kernel::find("focal"), surface({401, 401}, [](double, double) { return 3999.7; }));
  step_of(job).parameters = {{"radius", 200}, {"shape", "circle"}};
  job.window = {200, 200, 1, 1};
  EXPECT_NEAR(run(job).at(0, 0), 3999.7, 0.005);
}

TEST_F(FocalKernels, ARadiusJustShortOfAWholeCellRoundsUp) {
  EXPECT_EQ(compute("focal", {{"stat", "sum"}, {"radius", "90m"}},
                    surface({9, 9}, [](double, double) { return 1; }),
                    {.transform = {{0, 30.001, 0, 0, 0, -30.001}}})
                .at(4, 4),
            49);
}

TEST_F(FocalKernels, FindsTheMedianOfValuesOfAnyMagnitude) {
  const Cells wild{ground.size, [this](auto x, auto y) {
                     const double fraction = std::fmod(ground.at(x, y), 1);
                     return std::isnan(fraction)
                                ? missing
                                : std::ldexp((x + y) % 3 - 1,
                                             static_cast<int>(fraction * 2000) - 1000);
                   }};
  expect_focal(wild, "median", 2, false, 0, {.type = "Float64", .nodata = missing});
}

TEST_F(FocalKernels, SmoothingLeavesAPlaneUnchanged) {
  const Cells plane = surface({70, 70}, [](double x, double y) { return 3 * x - y; });
  const Rect inner{21, 21, 28, 28};
  EXPECT_TRUE(
      agree(compute("gaussian", {{"sigma", 1.7}}, plane).part(inner), plane.part(inner), 1e-4));
  EXPECT_TRUE(agree(compute("local_relief", {}, plane).part(inner),
                    surface(inner.size(), [](double, double) { return 0; }), 1e-4));
}

TEST_F(FocalKernels, FlatGroundStaysExactlyFlatBesideHolesAndEdges) {
  const Cells holes = terrain(ground.size, 0.2);
  const auto level = [&](double height) {
    return Cells(holes.size, [&](auto x, auto y) { return height + 0 * holes.at(x, y); });
  };
  const Cells lake = level(412.3F);
  EXPECT_TRUE(agree(compute("gaussian", {{"sigma", 1.7}}, lake), lake));
  EXPECT_TRUE(agree(compute("local_relief", {}, lake), level(0)));
  EXPECT_TRUE(agree(compute("focal", {{"radius", 14}}, lake), lake));
  EXPECT_TRUE(agree(compute("focal", {{"radius", 13.5}, {"shape", "circle"}}, lake), lake));
}

TEST_F(FocalKernels, TheMeanIsMissingWhereTheSumOverflows) {
  const Cells huge = surface({9, 3}, [](double x, double) { return x < 3 ? 1e38 + x * 1e38 : 7; });
  const Cells means = compute("focal", {}, huge);
  EXPECT_TRUE(std::isnan(means.at(1, 1)));
  EXPECT_EQ(means.at(4, 1), 7);
}

TEST_F(FocalKernels, AVeryWideGaussianKeepsItsPrecision) {
  const Cells spike =
      surface({13, 13}, [](double x, double y) { return x == 6 && y == 6 ? -1e9 : 0; });
  const Cells spread = compute("gaussian", {{"sigma", 1000}}, spike);
  EXPECT_NEAR(spread.at(6, 6) / (-1e9 / 169), 1, 2e-5);
}

TEST_F(FocalKernels, FindsTheModeAmongMoreValuesThanItsTableHolds) {
  const Cells cells = surface(
      {51, 51}, [](double x, double y) { return std::fmod(37 * (x + 51 * y) + 99, 2590) - 1000; });
  expect_focal(cells, "mode", 25, false, 0);
}

TEST_F(FocalKernels, GaussianWeighsTheValidCells) {
  const Cells wanted = gaussian(ground, 1.7);
  EXPECT_TRUE(
      agree(compute("gaussian", {{"sigma", "3.4m"}}, ground, {.transform = {{0, 2, 0, 0, 0, -2}}}),
            wanted, 3e-4));
}

TEST_F(FocalKernels, LocalReliefIsTheCellLessTheMean) {
  EXPECT_TRUE(agree(compute("local_relief", {}, ground), local_relief(ground, 20), 3e-4));
}

TEST_F(FocalKernels, ConvolveDoesNotFlipWeightsAndPropagatesMissingCells) {
  const Cells wanted = convolved(ground, {{5, 1}, {1, 0, -2, 0.5, 0.25}});
  EXPECT_TRUE(agree(compute("convolve", {{"weights", "1 0 -2 0.5 1/4"}}, ground), wanted));
  write_text(
      "w.txt",
      "\xEF\xBB\xBF# one up, less one to the right\r\n0, 1, 0\r\n0, 0, -1\r\n0,\t0, 0\r\n\r\n");
  EXPECT_EQ(compute("convolve", {{"weights", "w.txt"}},
                    surface({3, 3}, [](double x, double y) { return x + 10 * y; }))
                .at(1, 1),
            -11);
}

TEST_F(FocalKernels, AmbiguousWeightsAreRefused) {
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"1 2; 3 4", "need a centre"},
           {"1 2 3; 4 5", "weights: row 2 has 2 values, and the first has 3"},
           {"0,5;1;0,5", "a semicolon ends a row, and decimals take a point"},
           {"0,5 1 0,5", "write decimals with a point"},
           {"0,5, 1, 0,5", "write decimals with a point"},
           {"1\t1\t\n\t1\t1", "a cell is empty"},
           {"#N/A 1 1\n1 1 1", "'#N/A' is not a number"},
           {"1 1/0 1", "'1/0' is not a finite number"},
           {"1 1e39 1", "weights: 1e+39 is too large for single precision"},
           {"1 x 1", "'x' is not a number"},
           {"", "there are no values"},
           {"lost.txt", "there is no file lost.txt"}}) {
    EXPECT_FAILS(usage, mistake.second, compute("convolve", {{"weights", mistake.first}}, ground));
  }
}

TEST_F(FocalKernels, GiveTheSameBitsInPatchesAsInRows) {
  Job job = job_for(Kernel::find("focal"), terrain({1100, 700}, 0.01));
  step_of(job).parameters = {{"shape", "circle"}, {"radius", 20.0}};
  job.resources.tile = {1100, 700};
  const Cells in_patches = run(job);
  job.resources.tile = {100, 100};
  EXPECT_TRUE(same_bits(in_patches, run(job)));
}

}  // namespace
}  // namespace rasterproc::test
