#include "io/gdal/globe.hpp"

#include <ogr_srs_api.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numbers>

#include "io/gdal/crs.hpp"
#include "io/gdal/gdal.hpp"
#include "io/gdal/projection.hpp"

namespace rasterproc {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

using Vector2 = std::array<double, 2>;

/// The inverse of a CRS's projection. A geographic CRS has none, and needs none.
class Unprojection {
 public:
  explicit Unprojection(const Crs& crs) {
    const SpatialReference map = to_gdal(crs);
    is_geographic_ = OSRIsGeographic(map.get()) != 0 && OSRIsDerivedGeographic(map.get()) == 0;
    if (OSRIsProjected(map.get()) == 0 && !is_geographic_) return;
    const SpatialReference globe = geographic_base_of(map);
    if (!globe) return;
    if (!is_geographic_) inverse_.reset(OCTNewCoordinateTransformation(map.get(), globe.get()));
    prime_meridian_ = OSRGetPrimeMeridian(globe.get(), nullptr) * full_turn / 360;
    radians_per_unit_ = OSRGetAngularUnits(globe.get(), nullptr);
    semi_major_metres_ = OSRGetSemiMajor(globe.get(), nullptr);
    // A sphere has 0 for the inverse of its flattening.
    if (const double inverse = OSRGetInvFlattening(globe.get(), nullptr); inverse != 0)
      squared_eccentricity_ = 2 / inverse - 1 / (inverse * inverse);
  }

  /// Calls `action` with the CRS's cached Unprojection: making one takes longer than a small job.
  static auto with(const Crs& crs, const auto& action) {
    static std::mutex mutex;
    // The cache is never destroyed, since PROJ may be gone by the time that statics are.
    static auto& known = *new std::map<std::string, Unprojection>;
    constexpr std::size_t most_known = 32;
    const GdalMessages ignored;
    const std::scoped_lock lock(mutex);
    if (known.size() > most_known) known.clear();
    return action(known.try_emplace(crs.wkt, crs).first->second);
  }

  [[nodiscard]] bool exists() const { return is_geographic_ || inverse_; }

  [[nodiscard]] Ellipsoid ellipsoid() const {
    return {semi_major_metres_, 1 - std::sqrt(1 - squared_eccentricity_)};
  }

  /// The longitude and latitude of a point, in radians. NaN if it is off the globe.
  Vector2 operator()(Vector2 point) const {
    if (!is_geographic_ &&
        (!inverse_ || OCTTransform(inverse_.get(), 1, point.data(), &point[1], nullptr) == 0))
      return {NAN, NAN};
    return {prime_meridian_ + point[0] * radians_per_unit_, point[1] * radians_per_unit_};
  }

  /// The metres east and north on the ground from one point to another that is near it.
  [[nodiscard]] Vector2 metres_between(Vector2 from, Vector2 to) const {
    const auto [longitude, latitude] = (*this)(from);
    const auto [far_longitude, far_latitude] = (*this)(to);
    // This is the chord, which unlike a difference of angles holds at a pole too.
    const auto [radius, height] = from_axis_and_equator(latitude);
    const auto [far_radius, far_height] = from_axis_and_equator(far_latitude);
    const double outwards = far_radius * std::cos(far_longitude - longitude) - radius;
    return {far_radius * std::sin(far_longitude - longitude),
            (far_height - height) * std::cos(latitude) - outwards * std::sin(latitude)};
  }

 private:
  /// A parallel's distances in metres from the ellipsoid's axis and from its equator's plane.
  [[nodiscard]] Vector2 from_axis_and_equator(double latitude) const {
    const double sine = std::sin(latitude);
    const double normal = semi_major_metres_ / std::sqrt(1 - squared_eccentricity_ * sine * sine);
    return {normal * std::cos(latitude), normal * (1 - squared_eccentricity_) * sine};
  }

  Transformation inverse_;
  bool is_geographic_ = false;
  double prime_meridian_ = 0;
  double radians_per_unit_ = 1;
  double semi_major_metres_ = 0;
  double squared_eccentricity_ = 0;
};

/// Widens `distortion` to include that at a point, unless the point is off the globe.
void include_point(const Unprojection& inverse, const Crs& crs, Vector2 at,
                   Distortion& distortion) {
  constexpr double step_metres = 10;
  const double step = step_metres / crs.unit;
  const auto on_the_ground = [&](std::size_t way) {
    return inverse.metres_between(at,
                                  {at[0] + step * crs.x_axis[way], at[1] + step * crs.y_axis[way]});
  };
  const Vector2 east = on_the_ground(0);
  const Vector2 north = on_the_ground(1);
  // The axes of Tissot's ellipse are the singular values of the matrix of these two steps.
  const double turning = std::hypot(east[0] + north[1], east[1] - north[0]) / 2;
  const double mirroring = std::hypot(east[0] - north[1], east[1] + north[0]) / 2;
  if (!std::isnormal(turning - mirroring)) return;
  distortion = {std::min(distortion.least_scale, step_metres / (turning + mirroring)),
                std::max(distortion.most_scale, step_metres / std::abs(turning - mirroring)),
                std::max(distortion.most_north_degrees,
                         std::abs(std::atan2(north[0], north[1])) * 360 / full_turn)};
}

/// Whether `columns` of the grid span one turn of longitude, in its first, middle and last rows.
bool spans_a_turn(const Grid& grid, std::int64_t columns, const auto& longitude_at) {
  const auto half = static_cast<double>(columns) / 2;
  const auto rows = static_cast<double>(grid.size.height);
  return std::ranges::all_of(std::array{0.5, rows / 2, rows - 0.5}, [&](double row) {
    const double first = longitude_at(map_position(*grid.transform, 0.5, row));
    const double opposite = longitude_at(map_position(*grid.transform, 0.5 + half, row));
    const double next = longitude_at(map_position(*grid.transform, 1.5, row));
    const double cell = std::abs(std::remainder(next - first, full_turn));
    // Formats round a cell's size, but a tenth of a cell is more than that adds up to.
    return std::abs(std::remainder(opposite - first - full_turn / 2, full_turn)) < cell / 20 &&
           std::abs(cell * half / (full_turn / 2) - 1) < 0.01;
  });
}

}  // namespace

Distortion distortion_of(const Grid& grid) {
  if (!grid.transform || grid.crs.wkt.empty() || grid.crs.ellipsoid) return {};
  return Unprojection::with(grid.crs, [&](const Unprojection& inverse) {
    constexpr int samples = 5;
    const auto place = [](int sample, std::int64_t cells) {
      return 0.5 + static_cast<double>((cells - 1) * sample) / (samples - 1);
    };
    Distortion distortion{INFINITY, 0};
    for (int i = 0; i < samples * samples; ++i) {
      include_point(inverse, grid.crs,
                    map_position(*grid.transform, place(i % samples, grid.size.width),
                                 place(i / samples, grid.size.height)),
                    distortion);
    }
    return distortion.most_scale > 0 ? distortion : Distortion{};
  });
}

Locator locator_for(const Grid& grid) {
  if (!grid.transform || grid.crs.wkt.empty() ||
      !Unprojection::with(grid.crs, std::mem_fn(&Unprojection::exists)))
    return {};
  // A step of about ten metres is far above PROJ's noise, and too short for the ground to curve.
  const GeoTransform t = *grid.transform;
  const double step = (grid.crs.ellipsoid ? 1.6e-6 : 10) / grid.crs.unit / std::hypot(t[2], t[5]);
  return [crs = grid.crs, t, step](const std::vector<Position>& points) {
    return Unprojection::with(crs, [&](const Unprojection& inverse) {
      std::vector<Place> places;
      places.reserve(points.size());
      for (const Position& point : points) {
        const Vector2 at = map_position(t, point[0], point[1]);
        const auto metres_for = [&](double columns, double rows) {
          const Vector2 metres = inverse.metres_between(
              at, map_position(t, point[0] + columns * step, point[1] + rows * step));
          return Position{metres[0] / step, metres[1] / step};
        };
        const auto [longitude, latitude] = inverse(at);
        places.push_back({latitude, longitude, metres_for(1, 0), metres_for(0, 1)});
      }
      return places;
    });
  };
}

std::optional<Graticule> graticule_of(const Grid& grid) {
  if (!grid.transform) return std::nullopt;
  const GeoTransform& t = *grid.transform;
  const auto latitudes_by = [&](const auto& latitude_at) {
    std::vector<double> all;
    while (std::ssize(all) < grid.size.height)
      all.push_back(latitude_at(static_cast<double>(all.size()) + 0.5));
    return all;
  };
  if (t[2] != 0 || t[4] != 0) return std::nullopt;
  if (grid.crs.ellipsoid) {
    return Graticule{
        *grid.crs.ellipsoid, std::abs(t[1]) * grid.crs.unit, latitudes_by([&](double row) {
          return map_position(t, 0, 0.5)[1] * grid.crs.unit + (row - 0.5) * (t[5] * grid.crs.unit);
        })};
  }
  if (grid.crs.wkt.empty()) return std::nullopt;
  return Unprojection::with(grid.crs, [&](const Unprojection& inverse) -> std::optional<Graticule> {
    const auto at = [&](double column, double row) {
      return inverse(map_position(t, column, row));
    };
    const auto east = [](Vector2 from, Vector2 to) {
      return std::remainder(to[0] - from[0], full_turn);
    };
    const double step = east(at(0.5, 0.5), at(1.5, 0.5));
    const auto [width, height] =
        std::array{static_cast<double>(grid.size.width), static_cast<double>(grid.size.height)};
    for (const double row : {0.5, height / 2, height - 0.5}) {
      for (const double column : {0.5, width / 3, width - 0.5}) {
        const double across =
            std::remainder(east(at(0.5, 0.5), at(column, row)) - (column - 0.5) * step, full_turn);
        const double down = at(column, row)[1] - at(0.5, row)[1];
        if (!(std::hypot(across, down) < std::abs(step) / 100)) return std::nullopt;
      }
    }
    return Graticule{inverse.ellipsoid(), std::abs(step),
                     latitudes_by([&](double row) { return at(0.5, row)[1]; })};
  });
}

std::int64_t columns_round_the_globe(const Grid& grid) {
  const std::int64_t width = grid.size.width;
  if (!grid.transform || (*grid.transform)[4] != 0 || width < 3) return 0;
  const auto search = [&](const auto& longitude_at) -> std::int64_t {
    if (spans_a_turn(grid, width, longitude_at)) return width;
    return spans_a_turn(grid, width - 1, longitude_at) ? width - 1 : 0;
  };
  if (grid.crs.ellipsoid) return search([&](Vector2 point) { return point[0] * grid.crs.unit; });

  constexpr double least_metres = 1e7;  // the Moon's equator is longer
  const double metres = std::abs((*grid.transform)[1]) * static_cast<double>(width) * grid.crs.unit;
  if (grid.crs.wkt.empty() || metres < least_metres) return 0;
  return Unprojection::with(grid.crs, [&](const Unprojection& inverse) {
    return search([&](Vector2 point) { return inverse(point)[0]; });
  });
}

}  // namespace rasterproc
