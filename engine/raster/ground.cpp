#include "raster/ground.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

namespace rasterproc {
namespace {

constexpr double most_unevenness = 1.01;

double height_unit_metres(const Crs& crs, std::optional<double> band_unit_metres) {
  if (band_unit_metres) return *band_unit_metres;
  return crs.vertical_unit_metres.value_or(crs.ellipsoid ? 1 : crs.unit);
}

/// The grid's geotransform, with its steps along axes that point east and north.
std::optional<GeoTransform> toward_east_and_north(const Grid& grid) {
  const std::array<double, 2> x = grid.crs.x_axis;
  const std::array<double, 2> y = grid.crs.y_axis;
  if (!grid.transform || !grid.crs.has_unusual_axes()) return grid.transform;
  const GeoTransform& t = *grid.transform;
  return {{t[0], t[1] * x[0] + t[4] * y[0], t[2] * x[0] + t[5] * y[0], t[3],
           t[1] * x[1] + t[4] * y[1], t[2] * x[1] + t[5] * y[1]}};
}

}  // namespace

Position radians_at(const Ellipsoid& ellipsoid, double latitude) {
  const double e2 = ellipsoid.flattening * (2 - ellipsoid.flattening);
  const double w2 = 1 - e2 * std::sin(latitude) * std::sin(latitude);
  const double prime_vertical_radius = ellipsoid.semi_major_metres / std::sqrt(w2);
  return {prime_vertical_radius * std::cos(latitude), prime_vertical_radius * (1 - e2) / w2};
}

Ground::Ground(const Grid& grid, std::optional<double> band_unit_metres)
    : size_(grid.size),
      transform_(toward_east_and_north(grid)),
      ellipsoid_(grid.crs.ellipsoid),
      // Without a CRS, the best guess is that distances are in the unit of the heights.
      map_unit_(grid.crs.wkt.empty() && grid.axis_units.empty() ? band_unit_metres.value_or(1)
                                                                : grid.crs.unit),
      height_unit_metres_(height_unit_metres(grid.crs, band_unit_metres)) {}

// The latitude is taken in the middle of the row, which matters only on a rotated grid.
double Ground::latitude_radians(std::int64_t row) const {
  const GeoTransform& t = *transform_;
  const auto inside = static_cast<double>(std::clamp<std::int64_t>(row, 0, size_.height - 1));
  return (t[3] + static_cast<double>(size_.width) / 2 * t[4] + (inside + 0.5) * t[5]) * map_unit_;
}

bool Ground::passes_a_pole() const {
  constexpr double pole = 1.5708;  // just over pi / 2, to allow a row centred on the pole
  return transform_ && ellipsoid_ &&
         std::max(std::abs(latitude_radians(0)), std::abs(latitude_radians(size_.height))) > pole;
}

GeoTransform Ground::in_metres(std::int64_t row) const {
  const GeoTransform& t = *transform_;
  double east = map_unit_;  // metres for one unit of map x
  double north = map_unit_;
  if (ellipsoid_) {
    const Position radians = radians_at(*ellipsoid_, latitude_radians(row));
    east *= radians[0];
    north *= radians[1];
  }
  return {0, t[1] * east, t[2] * east, 0, t[4] * north, t[5] * north};
}

CellSize Ground::cell_metres(std::int64_t row) const {
  const GeoTransform t = in_metres(row);
  return {std::hypot(t[1], t[4]), std::hypot(t[2], t[5])};
}

Orientation Ground::orientation() const {
  if (!transform_) return {};
  const GeoTransform t = in_metres(size_.height / 2);
  const CellSize cell = cell_metres(size_.height / 2);
  return {{t[1] / cell.x, t[4] / cell.x}, {t[2] / cell.y, t[5] / cell.y}};
}

CellSize Ground::cell_size(std::int64_t row) const {
  if (!transform_) return {};
  const CellSize metres = cell_metres(row);
  return {metres.x / height_unit_metres_, metres.y / height_unit_metres_};
}

std::pair<CellSize, double> Ground::size_range() const {
  constexpr std::int64_t samples = 64;
  std::vector<CellSize> sizes = true_sizes_;
  for (std::int64_t i = 0; true_sizes_.empty() && i <= samples; ++i)
    sizes.push_back(cell_metres((size_.height - 1) * i / samples));
  CellSize least{INFINITY, INFINITY};
  double most = 0;
  for (const CellSize cell : sizes) {
    least = {std::min(least.x, cell.x), std::min(least.y, cell.y)};
    most = std::max({most, cell.x, cell.y});
  }
  return {least, most};
}

std::optional<CellSize> Ground::uneven_cells(double metres) const {
  if (!transform_) return std::nullopt;
  const auto [least, most] = size_range();
  if (most <= most_unevenness * std::min(least.x, least.y)) return std::nullopt;
  // Toward a pole, a length would be any number of columns.
  constexpr double most_stretch = 16;
  return CellSize{metres / std::max(least.x, ellipsoid_ ? most / most_stretch : 0),
                  metres / least.y};
}

double Ground::cells_from_metres(double metres) const {
  if (!transform_) {
    fail(ErrorKind::usage,
         "the raster has no geotransform, so give the distance in cells: {:.6g} if "
         "a cell is 1 m",
         metres);
  }
  const auto [least_sides, most] = size_range();
  const double least = std::min(least_sides.x, least_sides.y);
  if (most > most_unevenness * least) {
    fail(ErrorKind::usage,
         "cells measure from {:.4g} to {:.4g} m on the ground, and the kernel does not declare "
         "'any_grid', so give the distance in cells: it is "
         "between {:.4g} and {:.4g}",
         least, most, metres / most, metres / least);
  }
  return metres / ((least + most) / 2);
}

}  // namespace rasterproc
