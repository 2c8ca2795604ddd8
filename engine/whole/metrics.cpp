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

PlaneMetric::PlaneMetric(const Grid& grid, bool wraps) : size_(grid.size), wraps_(wraps) {
  const GeoTransform t = grid.transform.value_or(GeoTransform{0, 1, 0, 0, 0, 1});
  const double width = std::hypot(t[1], t[4]);
  const double height = std::hypot(t[2], t[5]);
  const bool is_square = std::abs(width / height - 1) < 1e-9;
  unit_ = is_square ? width : 1;
  down_ = is_square ? 1 : squared(height);
  right_ = is_square ? 1 : squared(width);
  for (std::int64_t columns = 0; columns < grid.size.width; ++columns) {
    const std::int64_t shorter = wraps ? std::min(columns, grid.size.width - columns) : columns;
    across_.push_back(squared((is_square ? 1 : width) * static_cast<double>(shorter)));
  }
}

// The unit is a power of two, so that ties stay exact, and the least in which no sum overflows.
MetricTables PlaneMetric::tables() const {
  const double diagonal = down_ * squared(static_cast<double>(size_.height)) +
                          right_ * squared(static_cast<double>(size_.width));
  const int shift = down_ == right_ ? 0 : 60 - std::ilogb(diagonal);
  const auto whole = [shift](double value) {
    return std::max<std::int64_t>(1, std::llround(std::ldexp(value, shift)));
  };
  MetricTables tables{{whole(down_), whole(right_)}, {}};
  if (wraps_) tables.numbers.turn = size_.width << 16;
  for (std::int64_t row = 0; row < size_.height; ++row)
    tables.rows.insert(tables.rows.end(), {row, 0});
  return tables;
}

EllipsoidMetric::EllipsoidMetric(const Grid& grid, const Graticule& graticule, bool wraps)
    : ellipsoid_(graticule.ellipsoid),
      turn_columns_(wraps ? static_cast<double>(grid.size.width)
                          : 2 * std::numbers::pi / graticule.column_radians) {
  const double column_radians = graticule.column_radians;
  goes_round_ =
      wraps || column_radians * (static_cast<double>(grid.size.width) + 0.5) < 2 * std::numbers::pi;
  for (std::int64_t columns = 0; columns < grid.size.width; ++columns) {
    const std::int64_t shorter = wraps ? std::min(columns, grid.size.width - columns) : columns;
    haversines_.push_back(squared(std::sin(column_radians * static_cast<double>(shorter) / 2)));
  }
  const auto angle = [](double radians) { return Angle{std::sin(radians), std::cos(radians)}; };
  for (const double latitude : graticule.latitudes) {
    const auto [sine, cosine] = angle(latitude);
    const double reduced = std::atan2((1 - ellipsoid_.flattening) * sine, std::abs(cosine));
    rows_.push_back({angle(std::atan2(squared(1 - ellipsoid_.flattening) * sine, std::abs(cosine))),
                     angle(reduced), angle(reduced / 2)});
  }
}

// Where latitudes fall from row to row, the globe is taken upside down. A pole is moved by 6 m.
MetricTables EllipsoidMetric::tables() const {
  constexpr double least_cosine = 0x1p-20;
  const double up = rows_.back().geocentric.sine < rows_.front().geocentric.sine ? -1 : 1;
  const double polar_cosine =
      std::min(rows_.front().geocentric.cosine, rows_.back().geocentric.cosine);
  const int key_bits = 60 + std::ilogb(std::max(polar_cosine, least_cosine));
  MetricTables tables{
      {0, 0, std::llround(std::ldexp(turn_columns_, 16)), key_bits}, {}, {}, haversines_};
  for (const Latitudes& row : rows_) {
    const double sine = up * row.geocentric.sine;
    const double cosine = std::max(row.geocentric.cosine, least_cosine);
    tables.rows.insert(tables.rows.end(), {std::llround(std::ldexp(sine / cosine, key_bits)),
                                           std::llround(std::ldexp(sine, 61))});
    tables.cosines.push_back(cosine);
  }
  return tables;
}

double EllipsoidMetric::distance(int row, const Offset& to) const {
  const Latitudes& a = rows_[row];
  const Latitudes& b = rows_[to.row];
  const double half_sine =
      a.half_reduced.sine * b.half_reduced.cosine - a.half_reduced.cosine * b.half_reduced.sine;
  const double haversine = std::min(
      1.0, squared(half_sine) + a.reduced.cosine * b.reduced.cosine * haversines_[to.columns]);
  const double arc = 2 * std::asin(std::sqrt(haversine));
  const double sine = 2 * std::sqrt(haversine * (1 - haversine));
  const auto share = [](double part, double all) { return part < all ? part / all : 1; };
  const double x =
      (arc - sine) * share(squared(a.reduced.sine + b.reduced.sine) / 4, 1 - haversine);
  const double y = (arc + sine) * share(squared(a.reduced.sine - b.reduced.sine) / 4, haversine);
  return ellipsoid_.semi_major_metres * (arc - ellipsoid_.flattening / 2 * (x + y));
}

}  // namespace rasterproc::operations
