#include "raster/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parse.hpp"

namespace rasterproc {
namespace {

Position corner_of(const GeoTransform& t, std::int64_t column, std::int64_t row) {
  return map_position(t, static_cast<double>(column), static_cast<double>(row));
}

/// Subtracts `by` from the number in an RPC item, if the item has that `key`.
void shift_item(std::string& item, std::string_view key, std::int64_t by) {
  if (!item.starts_with(key)) return;
  const std::string_view rest = std::string_view(item).substr(key.size());
  const std::string_view number = rest.substr(0, rest.find(' ', 1));  // "pixels" may follow
  item = fmt::format("{}{}", key, parse_number(number) - static_cast<double>(by));
}

}  // namespace

Position map_position(const GeoTransform& t, double column, double row) {
  return {t[0] + column * t[1] + row * t[2], t[3] + column * t[4] + row * t[5]};
}

Position cell_position(const GeoTransform& t, Position on_map) {
  const double x = on_map[0] - t[0];
  const double y = on_map[1] - t[3];
  const double area = t[1] * t[5] - t[2] * t[4];
  return {(x * t[5] - y * t[2]) / area, (y * t[1] - x * t[4]) / area};
}

bool gives_area(const GeoTransform& t) {
  return std::isnormal(t[1] * t[5] - t[2] * t[4]) && std::isfinite(t[0] + t[3]);
}

bool fits_the_globe(const Grid& grid) {
  if (!grid.transform) return false;
  const GeoTransform& t = *grid.transform;
  // The outer cells may be centred on a pole, or on the last meridian.
  const auto fits = [&](const Position& corner) {
    return std::abs(corner[0]) <= 361 + std::abs(t[1]) / 2 &&
           std::abs(corner[1]) <= 91 + std::abs(t[5]) / 2;
  };
  return fits(corner_of(t, 0, 0)) && fits(corner_of(t, grid.size.width, grid.size.height));
}

Grid with_transform(Grid grid) {
  if (grid.transform) return grid;
  return {grid.size, {{0, 1, 0, 0, 0, 1}}};
}

Grid cropped(Grid grid, const Rect& window) {
  grid.size = window.size();
  if (window.x == 0 && window.y == 0) return grid;
  if (grid.transform) {
    const auto [x, y] = corner_of(*grid.transform, window.x, window.y);
    (*grid.transform)[0] = x;
    (*grid.transform)[3] = y;
  }
  for (ControlPoint& point : grid.control_points) {
    point.column -= static_cast<double>(window.x);
    point.row -= static_cast<double>(window.y);
  }
  for (std::string& item : grid.rpc) {
    shift_item(item, "SAMP_OFF=", window.x);
    shift_item(item, "LINE_OFF=", window.y);
  }
  return grid;
}

Grid coarsened(Grid grid, Size factor) {
  const auto across = static_cast<double>(factor.width);
  const auto down = static_cast<double>(factor.height);
  for (std::size_t i = 1; grid.transform && i < 6; ++i)
    (*grid.transform)[i] *= std::array{1.0, across, down}.at(i % 3);
  for (ControlPoint& point : grid.control_points) {
    point.column /= across;
    point.row /= down;
  }
  grid.rpc.clear();
  return grid;
}

std::optional<std::string> difference(const Grid& a, const Grid& b, double tolerance_cells) {
  if (a.size != b.size) {
    return fmt::format("their sizes are {} x {} and {} x {}", a.size.width, a.size.height,
                       b.size.width, b.size.height);
  }
  if (a.transform.has_value() != b.transform.has_value()) return "only one has a geotransform";
  const auto agree = [](const ControlPoint& p, const ControlPoint& q) {
    return std::hypot(p.column - q.column, p.row - q.row) < 0.01 &&
           std::hypot(p.x - q.x, p.y - q.y) <= 1e-7 * std::hypot(p.x, p.y);
  };
  if (!a.control_points.empty() && !b.control_points.empty() &&
      !std::ranges::equal(a.control_points, b.control_points, agree)) {
    return "their control points differ";
  }
  if (!a.transform) return std::nullopt;

  const GeoTransform& s = *a.transform;
  GeoTransform t = *b.transform;
  if (const Crs& crs = a.crs.ellipsoid ? a.crs : b.crs; crs.ellipsoid) {
    t[0] += turn_of(crs) * std::round((s[0] - t[0]) / turn_of(crs));
  }
  const double tolerance =
      std::min(std::hypot(s[1], s[4]), std::hypot(s[2], s[5])) * tolerance_cells;
  const auto agree_at = [&](std::int64_t column, std::int64_t row) {
    const auto [ax, ay] = corner_of(s, column, row);
    const auto [bx, by] = corner_of(t, column, row);
    return std::hypot(ax - bx, ay - by) <= tolerance;
  };
  if (!agree_at(0, 0)) {
    return fmt::format("their origins are ({}, {}) and ({}, {})", s[0], s[3], (*b.transform)[0],
                       t[3]);
  }
  if (agree_at(a.size.width, 0) && agree_at(0, a.size.height)) return std::nullopt;
  if (s[2] != t[2] || s[4] != t[4]) return "they are rotated differently";
  return fmt::format("their cells are {} x {} and {} x {}", s[1], s[5], t[1], t[5]);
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
    for (const std::int64_t column : {std::int64_t{0}, grid.size.width})
      corners.push_back(cell_position(lattice, corner_of(grid.transform.value(), column, row)));
  }
  return cells_covering(corners, grid_tolerance_cells);
}

std::optional<Rect> place_on(const Grid& lattice, const Grid& grid) {
  if (!lattice.transform || !grid.transform) return std::nullopt;
  const Rect cells = cells_under(*lattice.transform, grid);
  const Grid same_cells = cropped({lattice.size, lattice.transform}, cells);
  return difference(same_cells, grid) ? std::nullopt : std::optional(cells);
}

double turn_of(const Crs& crs) { return 2 * std::numbers::pi / crs.unit; }

double turns_toward(const Grid& grid, double x) {
  if (!grid.crs.ellipsoid) return 0;
  const double middle =
      map_position(grid.transform.value(), static_cast<double>(grid.size.width) / 2, 0)[0];
  return turn_of(grid.crs) * std::round((middle - x) / turn_of(grid.crs));
}

std::optional<std::int64_t> columns_per_turn(const Grid& grid) {
  if (!grid.crs.ellipsoid || !grid.transform || (*grid.transform)[4] != 0) return std::nullopt;
  const double columns = turn_of(grid.crs) / std::abs((*grid.transform)[1]);
  if (std::abs(columns - std::round(columns)) > grid_tolerance_cells) return std::nullopt;
  return std::llround(columns);
}

}  // namespace rasterproc
