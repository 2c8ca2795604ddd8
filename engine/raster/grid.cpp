#include "raster/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parse.hpp"

namespace rasterproc {
namespace {

std::array<double, 2> corner_of(const GeoTransform& t, std::int64_t column, std::int64_t row) {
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

std::array<double, 2> map_position(const GeoTransform& t, double column, double row) {
  return {t[0] + column * t[1] + row * t[2], t[3] + column * t[4] + row * t[5]};
}

bool gives_area(const GeoTransform& t) {
  return std::isnormal(t[1] * t[5] - t[2] * t[4]) && std::isfinite(t[0] + t[3]);
}

bool fits_the_globe(const Grid& grid) {
  if (!grid.transform) return false;
  const GeoTransform& t = *grid.transform;
  // The outer cells may be centred on a pole, or on the last meridian.
  const auto fits = [&](const std::array<double, 2>& corner) {
    return std::abs(corner[0]) <= 361 + std::abs(t[1]) / 2 &&
           std::abs(corner[1]) <= 91 + std::abs(t[5]) / 2;
  };
  return fits(corner_of(t, 0, 0)) && fits(corner_of(t, grid.size.width, grid.size.height));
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

Grid coarsened(Grid grid, int factor) {
  for (const std::size_t i : {1U, 2U, 4U, 5U}) grid.transform.value()[i] *= factor;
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
    const double turn = 2 * std::numbers::pi / crs.unit;
    t[0] += turn * std::round((s[0] - t[0]) / turn);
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

}  // namespace rasterproc
