// The kernels that look along rays against their definitions in double precision.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "support/jobs.hpp"
#include "support/references.hpp"

namespace rasterproc::test {
namespace {

constexpr double right_angle = std::numbers::pi / 2;

double in_degrees(double radians) { return radians * 90 / right_angle; }

class Horizons : public JobTest {
 protected:
  const Cells dem = terrain({44, 37}, 0.1);
  const RasterOptions oblong{.transform = {{0, 2, 0, 0, 0, -3}}};
};

TEST_F(Horizons, SkyViewAndOpennessFollowTheirDefinitions) {
  for (const auto& [radius, directions] : {std::pair(1, 5), {9, 12}}) {
    const auto mean_of = std::bind_front(mean_over_rays, dem, radius, directions);
    EXPECT_TRUE(agree(compute("svf", {{"radius", radius}, {"directions", directions}}, dem, oblong,
                              {"svf", "openness", "negative_openness"}),
                      sky_view(dem, radius, directions), 1e-6));
    EXPECT_TRUE(agree(read_raster("out.tif", 2),
                      mean_of([](double, double high) { return 90 - in_degrees(high); }), 1e-4));
    EXPECT_TRUE(agree(read_raster("out.tif", 3),
                      mean_of([](double low, double) { return 90 + in_degrees(low); }), 1e-4));
  }
}

TEST_F(Horizons, SkyViewPassesOverGroundNearerThanTheLeastRadius) {
  EXPECT_TRUE(
      agree(compute("svf", {{"radius", 9}, {"directions", 12}, {"min_radius", 4}}, dem, oblong),
            sky_view(dem, 9, 12, 4), 1e-6));
  EXPECT_FAILS(usage, "the least radius cannot exceed the radius",
               compute("svf", {{"radius", 9}, {"min_radius", 10}}, dem));
}

TEST_F(Horizons, SkyViewFromTheBottomOfAConeIsExactAtALargeRadius) {
  const Cells cone =
      surface({601, 601}, [](double x, double y) { return 0.75 * std::hypot(x - 300, y - 300); });
  Job job = job_for(Kernel::find("svf"), cone);
  step_of(job).parameters = {{"radius", 300}};
  job.window = {300, 300, 1, 1};
  EXPECT_NEAR(run(job).at(0, 0), 0.4, 1e-6);
}

TEST_F(Horizons, OnADegreeGridEachRowHasItsOwnDistances) {
  const Cells valley =
      surface({21, 140}, [](double x, double) { return 50'000 * std::abs(x - 10); });
  const Cells view =
      compute("svf", {{"directions", 4}, {"radius", 3}}, valley,
              {.transform = {{0, 1, 0, 70, 0, -1}}, .crs = "+proj=longlat +R=6000000"});
  for (const int row : {0, 45, 70, 139}) {
    const double width = 6e6 * right_angle / 90 * std::cos((69.5 - row) * right_angle / 90);
    EXPECT_NEAR(view.at(10, row), 1 - std::sin(std::atan(50'000 / width)) / 2, 1e-6) << row;
  }
}

TEST_F(Horizons, LocalDominanceFollowsItsDefinitionAndIsOneOnThePlain) {
  const Cells wanted = local_dominance(dem, 3, 7, 2);
  const std::map<std::string, Value> near{
      {"min_radius", 2.5}, {"max_radius", 7}, {"observer_height", 2}};
  EXPECT_TRUE(agree(compute("local_dominance", near, dem), wanted, 1e-5));
  const Cells ones = surface({9, 9}, [](double, double) { return 1; });
  EXPECT_TRUE(agree(compute("local_dominance", near, ones), ones, 1e-6));
  EXPECT_FAILS(usage, "from the minimum radius to the maximum",
               compute("local_dominance", {{"min_radius", 30}}, dem));
}

TEST_F(Horizons, ShadowsFollowTheirDefinition) {
  for (const double azimuth : {0, 33, 90, 160, 250, -45}) {
    EXPECT_TRUE(agree(
        compute("shadow", {{"azimuth", azimuth}, {"altitude", 20}, {"radius", 12}}, dem, oblong),
        shadow(dem, azimuth, 20, 12)))
        << azimuth;
  }
}

TEST_F(Horizons, APlaneIsInShadowOnlyIfTheSunIsBelowIt) {
  const Cells plane = surface({40, 40}, [](double, double y) { return y * std::tan(30 * degree); });
  for (const double azimuth : {100, 125, 161, 205, 262}) {
    const double horizon =
        in_degrees(std::atan(-std::tan(30 * degree) * std::cos(azimuth * degree)));
    for (const double above : {0.05, -0.05}) {
      const Cells cells = compute(
          "shadow", {{"azimuth", azimuth}, {"altitude", horizon + above}, {"radius", 15}}, plane);
      EXPECT_EQ(cells.at(20, 20), above > 0 ? 0 : 1) << azimuth;
    }
  }
}

TEST_F(Horizons, TheEarthsCurveShortensALongShadow) {
  // 30 km away, the ground has dropped by 70.6 m.
  const Cells peak = surface({40, 1}, [](double x, double) { return x == 0 ? 70.0 : 0.0; });
  const Cells cells = compute("shadow", {{"azimuth", 270}, {"altitude", 0}, {"radius", 39}}, peak,
                              {.transform = {{5e5, 1000, 0, 5e6, 0, -1000}}});
  EXPECT_EQ(cells.at(29, 0), 1);
  EXPECT_EQ(cells.at(30, 0), 0);
}

TEST_F(Horizons, AWallsShadowIsAsLongAsItIsHighAndLiesAwayFromTheSun) {
  const Cells wall = surface({5, 60}, [](double, double y) { return y == 30 ? 20 : 0; });
  const std::map<std::string, Value> southern_sun{{"azimuth", 180}, {"radius", 40}};
  EXPECT_TRUE(agree(compute("shadow", southern_sun, wall),
                    surface(wall.size, [](double, double y) { return y > 10 && y < 30; })));
  EXPECT_TRUE(agree(compute("shadow", southern_sun, wall, {.transform = {{9, 1, 0, 9, 0, 1}}}),
                    surface(wall.size, [](double, double y) { return y > 30 && y < 50; })));
}

TEST_F(Horizons, GeomorphonsFollowTheirDefinition) {
  const Cells wanted = geomorphons(dem, 6, 8);
  EXPECT_TRUE(agree(compute("geomorphons", {{"radius", 6}, {"flat", 8}}, dem, oblong), wanted));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "3: 200,0,0,255"));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "3: ridge"));
}

TEST_F(Horizons, GeomorphonsNameTheSimpleForms) {
  const auto form_of = [this](const std::function<double(double, double)>& height) {
    return compute("geomorphons", {},
                   surface({21, 21}, [&](double x, double y) { return height(x - 10, y - 10); }))
        .at(10, 10);
  };
  EXPECT_EQ(form_of([](double, double) { return 0; }), 1);
  EXPECT_EQ(form_of([](double x, double y) { return -x * x - y * y; }), 2);
  EXPECT_EQ(form_of([](double x, double) { return -x * x; }), 3);
  EXPECT_EQ(form_of([](double x, double) { return x * x * x; }), 6);
  EXPECT_EQ(form_of([](double, double y) { return y * y; }), 9);
  EXPECT_EQ(form_of([](double x, double y) { return x * x + y * y; }), 10);
}

}  // namespace
}  // namespace rasterproc::test
