#include "raster/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rasterproc {
namespace {

/// Formats round a geotransform differently, so two that agree may be this many cells apart.
constexpr double grid_tolerance_cells = 0.01;

double turn_of(const Grid& grid) { return 2 * std::numbers::pi / grid.crs.unit; }

}  // namespace

Position cell_position(const GeoTransform& t, Position on_map) {
  const double x = on_map[0] - t[0];
  const double y = on_map[1] - t[3];
  const double area = t[1] * t[5] - t[2] * t[4];
  return {(x * t[5] - y * t[2]) / area, (y * t[1] - x * t[4]) / area};
}

Rect cells_covering(std::span<const Position> positions, double tolerance_cells) {
  const auto along = [&](std::size_t axis) {
    const auto [low, high] =
        std::ranges::minmax(positions, {}, [axis](const Position& p) { return p.at(axis); });
    constexpr double farthest = 1e15;  // beyond every limit, and within an integer
    const double first =
        std::floor(std::clamp(low.at(axis), -farthest, farthest) + tolerance_cells);
    const double end = std::ceil(std::clamp(high.at(axis), -farthest, farthest) - tolerance_cells);
    return std::pair(static_cast<std::int64_t>(first),
                     static_cast<std::int64_t>(std::max(end - first, 1.0)));
  };
  const auto [x, width] = along(0);
  const auto [y, height] = along(1);
  return {x, y, width, height};
}

Rect cells_under(const GeoTransform& lattice, const Grid& grid) {
  std::vector<Position> corners;
  for (const std::int64_t row : {std::int64_t{0}, grid.size.height}) {
    for (const std::int64_t column : {std::int64_t{0}, grid.size.width}) {
      corners.push_back(
          cell_position(lattice, map_position(grid.transform.value(), static_cast<double>(column),
                                              static_cast<double>(row))));
    }
  }
  return cells_covering(corners, grid_tolerance_cells);
}

std::optional<Rect> place_on(const Grid& lattice, const Grid& grid) {
  if (!lattice.transform || !grid.transform) return std::nullopt;
  const Rect cells = cells_under(*lattice.transform, grid);
  const Grid same_cells = cropped({lattice.size, lattice.transform}, cells);
  return difference(same_cells, grid, grid_tolerance_cells) ? std::nullopt : std::optional(cells);
}

double turns_toward(const Grid& grid, double x) {
  if (!grid.crs.ellipsoid) return 0;
  const double middle =
      map_position(grid.transform.value(), static_cast<double>(grid.size.width) / 2, 0)[0];
  return turn_of(grid) * std::round((middle - x) / turn_of(grid));
}

std::optional<std::int64_t> columns_per_turn(const Grid& grid) {
  if (!grid.crs.ellipsoid || !grid.transform || (*grid.transform)[4] != 0) return std::nullopt;
  const double columns = turn_of(grid) / std::abs((*grid.transform)[1]);
  if (std::abs(columns - std::round(columns)) > grid_tolerance_cells) return std::nullopt;
  return std::llround(columns);
}

}  // namespace rasterproc
