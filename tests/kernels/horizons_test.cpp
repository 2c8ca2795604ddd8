// The kernels that look along rays against their definitions in double precision.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/jobs.hpp"

namespace rasterproc::test {
namespace {

constexpr double right_angle = std::numbers::pi / 2;

double in_degrees(double radians) { return radians * 90 / right_angle; }

/// The offset of the cell at `distance`, `turns` clockwise from the top. Halves round to even.
Point cell_toward(double turns, double distance) {
  const auto cell = [](double at) { return std::llrint(std::round(at * 1e9) / 1e9); };
  return {cell(distance * std::sin(4 * right_angle * turns)),
          cell(-distance * std::cos(4 * right_angle * turns))};
}

std::vector<Point> ray_toward(double turns, int radius) {
  std::vector<Point> ray;
  for (int thirds = 3; thirds <= 3 * radius; ++thirds)
    ray.push_back(cell_toward(turns, thirds / 3.0));
  return ray;
}

class Horizons : public JobTest {
 protected:
  /// The smallest and the largest elevation angle along a ray, in radians.
  [[nodiscard]] std::pair<double, double> angles(Point at, const std::vector<Point>& ray,
                                                 Edge edge) const {
    std::vector<double> seen;
    for (const auto [dx, dy] : ray) {
      const double rise = dem.at(at.x + dx, at.y + dy, edge) - dem.at(at.x, at.y);
      if (!std::isnan(rise)) seen.push_back(std::atan(rise / std::hypot(2 * dx, 3 * dy)));
    }
    return seen.empty() ? std::pair(0.0, 0.0)
                        : std::pair(std::ranges::min(seen), std::ranges::max(seen));
  }

  [[nodiscard]] Cells reference(const std::function<double(Point)>& formula) const {
    return {dem.size, [&](auto x, auto y) {
              return std::isnan(dem.at(x, y)) ? missing : formula({x, y});
            }};
  }

  const Cells dem = terrain({44, 37}, 0.1);
  const RasterOptions oblong{.transform = {{0, 2, 0, 0, 0, -3}}};
};

TEST_F(Horizons, SkyViewAndOpennessFollowTheirDefinitions) {
  for (const auto& [radius, directions] : {std::pair(1, 5), {9, 12}}) {
    const auto mean_of = [this, r = radius,
                          n = directions](const std::function<double(double, double)>& term) {
      return reference([&](Point at) {
        double sum = 0;
        for (int k = 0; k < n; ++k)
          sum += std::apply(term, angles(at, ray_toward(1.0 * k / n, r), Edge::mirror));
        return sum / n;
      });
    };
    EXPECT_TRUE(agree(
        compute("svf", {{"radius", radius}, {"directions", directions}}, dem, oblong,
                {"svf", "openness", "negative_openness"}),
        mean_of([](double, double high) { return 1 - std::sin(std::max(high, 0.0)); }), 1e-6));
    EXPECT_TRUE(agree(read_raster("out.tif", 2),
                      mean_of([](double, double high) { return 90 - in_degrees(high); }), 1e-4));
    EXPECT_TRUE(agree(read_raster("out.tif", 3),
                      mean_of([](double low, double) { return 90 + in_degrees(low); }), 1e-4));
  }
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
  const Cells wanted = reference([this](Point at) {
    double sum = 0;
    double flat = 0;
    for (int k = 0; k < 24 * 5; ++k) {
      const int d = 3 + k / 24;
      const auto [dx, dy] = cell_toward(k % 24 / 24.0, d);
      sum += std::fmax(0, dem.at(at.x, at.y) + 2 - dem.at(at.x + dx, at.y + dy, Edge::clamp)) *
             (2 * d + 1) / d;
      flat += 2.0 * (2 * d + 1) / d;
    }
    return sum / flat;
  });
  const std::map<std::string, Value> near{
      {"min_radius", 2.5}, {"max_radius", 7}, {"observer_height", 2}};
  EXPECT_TRUE(agree(compute("local_dominance", near, dem), wanted, 1e-5));
  const Cells ones = surface({9, 9}, [](double, double) { return 1; });
  EXPECT_TRUE(agree(compute("local_dominance", near, ones), ones, 1e-6));
  EXPECT_FAILS(usage, "from --min-radius to --max-radius",
               compute("local_dominance", {{"min_radius", 30}}, dem));
}

TEST_F(Horizons, ShadowsFollowTheirDefinition) {
  // On cells of 2 x 3, this azimuth runs 3 cells right for 4 up.
  const std::vector<Point> ray = ray_toward(std::atan2(3, 4) / (4 * right_angle), 12);
  EXPECT_TRUE(agree(
      compute("shadow", {{"azimuth", in_degrees(std::atan(0.5))}, {"altitude", 20}, {"radius", 12}},
              dem, oblong),
      reference([&](Point at) { return in_degrees(angles(at, ray, Edge::nodata).second) > 20; })));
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
  const Names forms{"11188999:", "11888999", "1466779", "446667", "44566",
                    "3355",      "333",      "33",      "2"};
  const Cells wanted = reference([&](Point at) {
    std::array<std::size_t, 2> lower_and_higher{};
    for (int k = 0; k < 8; ++k) {
      std::vector<Point> ray;
      const Point step = cell_toward(k / 8.0, 1);
      for (int i = 1; i * std::hypot(step.x, step.y) < 6; ++i)
        ray.push_back({i * step.x, i * step.y});
      const auto [low, high] = angles(at, ray, Edge::nodata);
      const double excess = std::abs(high) - std::abs(low);
      if (in_degrees(std::max(std::abs(low), std::abs(high))) > 8 && std::abs(excess) > 1e-12)
        ++lower_and_higher.at(excess > 0 ? 1 : 0);
    }
    return forms[lower_and_higher[0]][lower_and_higher[1]] - '0';
  });
  EXPECT_TRUE(agree(compute("geomorphons", {{"radius", 6}, {"flat", 8}}, dem, oblong), wanted));
  EXPECT_TRUE(contains(gdalinfo("out.tif"), "3: 200,0,0,255"));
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
