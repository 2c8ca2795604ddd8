// The 3 x 3 kernels against their definitions in double precision. slope_test.cpp has more.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "support/jobs.hpp"
#include "support/references.hpp"

namespace rasterproc::test {
namespace {

using std::numbers::pi;

class TerrainKernels : public JobTest {
 protected:
  [[nodiscard]] Cells reference(const std::function<double(const Window3x3&)>& formula) const {
    return of_windows(dem, formula);
  }

  const Cells dem = terrain({50, 45}, 0.01);
  const RasterOptions oblong{.transform = {{0, 2, 0, 0, 0, -3}}};
};

TEST_F(TerrainKernels, SlopeAndAspectFollowTheirFormulas) {
  EXPECT_TRUE(agree(compute("slope", {}, dem, oblong),
                    reference([](const Window3x3& n) { return n.slope() / degree; }), 2e-5));
  EXPECT_TRUE(agree(compute("aspect", {}, dem, oblong),
                    reference([](const Window3x3& n) { return n.aspect() / degree; }), 1e-4));
  EXPECT_TRUE(
      agree(compute("aspect", {{"trigonometric", true}}, dem, oblong),
            reference([](const Window3x3& n) { return std::fmod(450 - n.aspect() / degree, 360); }),
            1e-4));
}

TEST_F(TerrainKernels, FlatGroundHasNoAspectUnlessAskedAndNorthIsZero) {
  const Cells step = surface({9, 9}, [](double, double y) { return std::max(y, 5.0); });
  const Cells aspect = compute("aspect", {}, step);
  EXPECT_TRUE(std::isnan(aspect.at(4, 2)));
  EXPECT_EQ(aspect.at(4, 7), 0);
  EXPECT_EQ(compute("aspect", {{"zero_for_flat", true}}, step).at(4, 2), 0);
}

TEST_F(TerrainKernels, DirectionsFollowTheMapOnFlippedRotatedAndShearedGrids) {
  for (const std::array<double, 6>& t : {std::array<double, 6>{9, 2, 0, 9, 0, 3},  // south up
                                         {0, 1.6, 0.6, 0, 1.2, -0.8},              // turned
                                         {0, -1, 0.5, 0, 0, -2}}) {  // flipped and sheared
    const Cells plane = surface({5, 5}, [&](double x, double y) {
      return (x * t[1] + y * t[2]) / 2 - (x * t[4] + y * t[5]) / 2;
    });
    EXPECT_NEAR(compute("aspect", {}, plane, {.transform = t}).at(2, 2), 315, 1e-3);
    EXPECT_EQ(compute("hillshade", {{"altitude", 90 - std::atan(std::sqrt(0.5)) / degree}}, plane,
                      {.transform = t})
                  .at(2, 2),
              255);
  }
}

TEST_F(TerrainKernels, HillshadeFollowsItsFourFormulas) {
  const std::map<std::string, std::function<double(const Window3x3&)>> formulas{
      {"regular", [](const Window3x3& n) { return n.shade(100); }},
      {"combined",
       [](const Window3x3& n) {
         return 1 + 254 * std::max(0.0, 1 - std::acos(n.light(100)) * n.slope() / (pi * pi / 4));
       }},
      {"igor",
       [](const Window3x3& n) {
         const double apart = std::abs(std::remainder(n.aspect() - 280 * degree, 2 * pi));
         return 255 * (1 - n.slope() / (pi / 2) * (1 - apart / pi));
       }},
      {"multidirectional", [](const Window3x3& n) {
         double sum = 0;
         for (const double from : {225, 270, 315, 360})
           sum += std::pow(std::cos(n.aspect() - from * degree), 2) * std::max(0.0, n.light(from));
         return 1 + 127 * sum;
       }}};
  for (const auto& [variant, formula] : formulas) {
    EXPECT_TRUE(
        agree(compute("hillshade", {{"variant", variant}, {"azimuth", 100}, {"altitude", 30}}, dem,
                      oblong),
              reference(formula), 0.501))
        << variant;
  }
  EXPECT_EQ(compute("hillshade", {{"variant", "regular"}, {"altitude", 30}},
                    surface({3, 3}, [](double, double) { return 5; }))
                .at(1, 1),
            128);
}

TEST_F(TerrainKernels, RuggednessPositionAndRoughnessFollowTheirFormulas) {
  const auto wilson = [](const Window3x3& n) {
    return n.sum([](double d) { return std::abs(d); }) / 8;
  };
  EXPECT_TRUE(agree(compute("tri", {}, dem), reference(&Window3x3::ruggedness), 1e-5));
  EXPECT_TRUE(agree(compute("tri", {{"method", "wilson"}}, dem), reference(wilson)));
  EXPECT_TRUE(agree(compute("tpi", {}, dem), reference(&Window3x3::position)));
  EXPECT_TRUE(agree(compute("roughness", {}, dem), reference(&Window3x3::roughness)));
}

TEST_F(TerrainKernels, ComputeEdgesContinuesAPlaneIntoItsCornersAndFillsHolesWithTheCentre) {
  const std::map<std::string, Value> edges{{"compute_edges", true}, {"unit", "percent"}};
  EXPECT_TRUE(agree(
      compute("slope", edges, surface({40, 9}, [](double x, double y) { return 3 * x + 4 * y; })),
      surface({40, 9}, [](double, double) { return 500; }), 1e-4));
  const Cells holed = compute("slope", edges, {{3, 3}, {0, 1, 2, 0, 1, missing, 0, 1, 2}});
  EXPECT_NEAR(holed.at(1, 1), 75, 1e-4);
  EXPECT_TRUE(std::isnan(holed.at(2, 1)));
  EXPECT_EQ(compute("slope", edges, {{1, 1}, std::vector{7.0}}).at(0, 0), 0);
}

TEST_F(TerrainKernels, CurvatureOfASphereIsOneOverItsRadiusInMetres) {
  for (const double shear : {0.0, 1.5}) {
    const Cells dome = surface({41, 41}, [&](double x, double y) {
      return std::sqrt(1e6 - std::pow(2 * x + shear * (y - 20) + 300, 2) -
                       std::pow(3 * y - 460, 2));
    });
    const Names outputs{"profile", "tangential", "mean", "gaussian", "plan"};
    compute("curvature", {}, dome,
            {.type = "Float64", .transform = {{0, 2, shear, 0, 0, -3}}, .crs = "", .unit = "ft"},
            outputs);
    const std::array wanted{1 / 304.8, 1 / 304.8, 1 / 304.8, 1 / (304.8 * 304.8),
                            1 / (std::hypot(340, 400) * 0.3048)};
    for (int band = 1; band <= 5; ++band) {
      EXPECT_NEAR(
          read_raster("out.tif", band).at(20, 20) / wanted.at(static_cast<std::size_t>(band - 1)),
          1, 1e-4)
          << band << ", shear " << shear;
    }
  }
}

TEST_F(TerrainKernels, GradientsTooSmallToSquareStillHaveADirection) {
  const Cells apron =
      surface({3, 3}, [](double x, double y) { return 1e-23 * (x + (y - 1) * (y - 1)); });
  EXPECT_NEAR(compute("curvature", {}, apron, {}, {"plan"}).at(1, 1), -2, 1e-5);
  EXPECT_EQ(compute("hillshade", {{"variant", "multidirectional"}}, apron).at(1, 1), 181);
}

TEST_F(TerrainKernels, CurvatureFollowsItsFormulasAndIsZeroOnTheLevel) {
  EXPECT_TRUE(
      agree(compute("curvature", {}, dem, oblong), reference(&Window3x3::profile_curvature), 1e-6));
  EXPECT_EQ(compute("curvature", {}, {{3, 3}, {0, 0, 0, 0, 1, 0, 0, 0, 0}}, oblong).at(1, 1), 0);
}

}  // namespace
}  // namespace rasterproc::test
