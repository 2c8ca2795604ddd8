#include "io/tiles/web_tiles.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace rasterproc {

std::int64_t WebTile::id() const {
  const std::int64_t side = std::int64_t{1} << zoom;
  std::int64_t place = (side * side - 1) / 3;
  Point at{x, y};
  for (std::int64_t half = side / 2; half > 0; half /= 2) {
    const bool is_east = (at.x & half) != 0;
    const bool is_south = (at.y & half) != 0;
    place += half * half * ((is_east ? 3 : 0) ^ (is_south ? 1 : 0));
    if (!is_south) at = is_east ? Point{side - 1 - at.y, side - 1 - at.x} : Point{at.y, at.x};
  }
  return place;
}

std::vector<WebTile> WebTile::descendants(int levels) const {
  std::vector<WebTile> all;
  const std::int64_t side = std::int64_t{1} << levels;
  for (std::int64_t i = 0; i < side * side; ++i)
    all.push_back({zoom + levels, x * side + i % side, y * side + i / side});
  return all;
}

TileRange TileRange::of_grid(const Grid& grid, std::int64_t side) {
  const GeoTransform& transform = grid.transform.value();
  const double tile_metres = transform[1] * static_cast<double>(side);
  return {static_cast<int>(std::lround(std::log2(web_world_metres / tile_metres))),
          {std::llround((transform[0] + web_world_metres / 2) / tile_metres),
           std::llround((web_world_metres / 2 - transform[3]) / tile_metres),
           grid.size.width / side, grid.size.height / side}};
}

TileRange TileRange::at_zoom(int lower) const {
  const int levels = zoom - lower;
  const Point first{tiles.x >> levels, tiles.y >> levels};
  return {lower,
          {first.x, first.y,
           std::min(((tiles.right() - 1) >> levels) - first.x + 1, std::int64_t{1} << lower),
           ((tiles.bottom() - 1) >> levels) - first.y + 1}};
}

std::array<double, 4> bounds_in_degrees(const Grid& grid) {
  const auto degrees = [&](std::int64_t column, std::int64_t row) {
    const auto [x, y] =
        map_position(grid.transform.value(), static_cast<double>(column), static_cast<double>(row));
    constexpr double pi = std::numbers::pi;
    return Position{360 * x / web_world_metres,
                    std::atan(std::sinh(2 * pi * y / web_world_metres)) * 180 / pi};
  };
  const auto [west, north] = degrees(0, 0);
  const auto [east, south] = degrees(grid.size.width, grid.size.height);
  const double turns = 360 * std::round((west + east) / 720);
  if (west - turns < -180 || east - turns > 180) return {-180, south, 180, north};
  return {west - turns, south, east - turns, north};
}

}  // namespace rasterproc
