#include "whole/metrics.hpp"

#include <numbers>

#include "core/fail.hpp"
#include "raster/ground.hpp"

namespace rasterproc::operations {
namespace {

constexpr double squared(double value) { return value * value; }

}  // namespace

void check_can_be_measured(const Grid& grid) {
  if (!grid.transform) return;
  const GeoTransform& t = *grid.transform;
  const bool is_sheared =
      std::abs(t[1] * t[2] + t[4] * t[5]) > 1e-6 * std::hypot(t[1], t[4]) * std::hypot(t[2], t[5]);
  if (is_sheared || (is_on_ellipsoid(grid) && (t[2] != 0 || t[4] != 0)))
    fail(ErrorKind::usage,
         "the grid is {}, so distances on it cannot be exact; choose another with `--dst-crs` or "
         "`--like`",
         is_sheared ? "sheared" : "in degrees, and rotated");
  if (Ground(grid, std::nullopt).passes_a_pole())
    fail(ErrorKind::usage,
         "the CRS is geographic, but rows lie beyond 90 degrees of latitude; give the raster its "
         "true CRS");
}

PlaneMetric::PlaneMetric(const Grid& grid, bool wraps) : wraps_(wraps) {
  const GeoTransform t = grid.transform.value_or(GeoTransform{0, 1, 0, 0, 0, 1});
  const double width = std::hypot(t[1], t[4]);
  const double height = std::hypot(t[2], t[5]);
  const bool is_square = std::abs(width / height - 1) < 1e-9;
  unit_ = is_square ? width : 1;
  down_ = is_square ? 1 : squared(height);
  for (std::int64_t columns = 0; columns < grid.size.width; ++columns) {
    const std::int64_t shorter = wraps ? std::min(columns, grid.size.width - columns) : columns;
    across_.push_back(squared((is_square ? 1 : width) * static_cast<double>(shorter)));
  }
}

EllipsoidMetric::EllipsoidMetric(const Grid& grid, const Graticule& graticule, bool wraps)
    : ellipsoid_(graticule.ellipsoid), latitudes_(graticule.latitudes) {
  const double column_radians = graticule.column_radians;
  goes_round_ =
      wraps || column_radians * (static_cast<double>(grid.size.width) + 0.5) < 2 * std::numbers::pi;
  for (std::int64_t columns = 0; columns < grid.size.width; ++columns) {
    const std::int64_t shorter = wraps ? std::min(columns, grid.size.width - columns) : columns;
    haversines_.push_back(squared(std::sin(column_radians * static_cast<double>(shorter) / 2)));
  }
  const auto angle = [](double radians) { return Angle{std::sin(radians), std::cos(radians)}; };
  for (const double latitude : latitudes_) {
    const auto [sine, cosine] = angle(latitude);
    const double reduced = std::atan2((1 - ellipsoid_.flattening) * sine, std::abs(cosine));
    rows_.push_back({angle(std::atan2(squared(1 - ellipsoid_.flattening) * sine, std::abs(cosine))),
                     angle(reduced), angle(reduced / 2)});
  }
}

// This is where the two haversines of the distance are equal, solved for the latitude's tangent.
double EllipsoidMetric::parting_row(const Offset& earlier, const Offset& later) const {
  const Angle a = rows_[earlier.row].geocentric;
  const Angle b = rows_[later.row].geocentric;
  const double tangent =
      (a.sine + b.sine) / (a.cosine + b.cosine) +
      2 * (b.cosine * later.across - a.cosine * earlier.across) / (b.sine - a.sine);
  return row_at(std::atan(tangent / squared(1 - ellipsoid_.flattening)));
}

// Rows of degrees are evenly spaced, so there the first guess is right. Beyond the first and the
// last row, the spacing there goes on.
double EllipsoidMetric::row_at(double latitude) const {
  const auto last = static_cast<double>(latitudes_.size() - 2);
  const auto between = [&](std::size_t row) {
    return static_cast<double>(row) +
           (latitude - latitudes_[row]) / (latitudes_[row + 1] - latitudes_[row]);
  };
  const double guess = between(0);
  const auto row = static_cast<std::size_t>(guess > 0 ? std::min(guess, last) : 0);
  if (const double found = between(row); std::floor(found) == static_cast<double>(row))
    return found;
  const bool rises = latitudes_.back() > latitudes_.front();
  const auto after = std::partition_point(latitudes_.begin() + 1, latitudes_.end() - 1,
                                          [&](double each) { return (each < latitude) == rises; });
  return between(static_cast<std::size_t>(after - latitudes_.begin() - 1));
}

double EllipsoidMetric::distance(int row, const Offset& to) const {
  const Latitudes& a = rows_[row];
  const Latitudes& b = rows_[to.row];
  const double half_sine =
      a.half_reduced.sine * b.half_reduced.cosine - a.half_reduced.cosine * b.half_reduced.sine;
  const double haversine =
      std::min(1.0, squared(half_sine) + a.reduced.cosine * b.reduced.cosine * to.across);
  const double arc = 2 * std::asin(std::sqrt(haversine));
  const double sine = 2 * std::sqrt(haversine * (1 - haversine));
  const auto share = [](double part, double all) { return part < all ? part / all : 1; };
  const double x =
      (arc - sine) * share(squared(a.reduced.sine + b.reduced.sine) / 4, 1 - haversine);
  const double y = (arc + sine) * share(squared(a.reduced.sine - b.reduced.sine) / 4, haversine);
  return ellipsoid_.semi_major_metres * (arc - ellipsoid_.flattening / 2 * (x + y));
}

}  // namespace rasterproc::operations
