// The tiles of a web map, on Web Mercator. Zoom z has 2^z by 2^z of them, from the north-west.
#pragma once

#include "core/rect.hpp"
#include "raster/grid.hpp"

namespace rasterproc {

constexpr int most_zoom = 30;
constexpr double web_world_metres = 40'075'016.68557849;

struct WebTile {
  int zoom = 0;
  std::int64_t x = 0;
  std::int64_t y = 0;

  /// Its place in PMTiles' order: zoom by zoom, along Hilbert's curve.
  [[nodiscard]] std::int64_t id() const;
  [[nodiscard]] WebTile ancestor(int levels) const {
    return {zoom - levels, x >> levels, y >> levels};
  }
  /// Those of its descendants, that many zooms further in.
  [[nodiscard]] std::vector<WebTile> descendants(int levels) const;

  bool operator==(const WebTile&) const = default;
};

/// A rectangle of one zoom's tiles, which may run on over the antimeridian.
struct TileRange {
  int zoom = 0;
  Rect tiles;

  /// The tiles of a grid on that zoom's lattice, whose corner is that of a tile.
  static TileRange of_grid(const Grid& grid, std::int64_t side);

  [[nodiscard]] WebTile at(Point place) const {
    return {zoom, modulo(tiles.x + place.x, std::int64_t{1} << zoom), tiles.y + place.y};
  }
  /// The opposite of at().
  [[nodiscard]] Point place_of(const WebTile& tile) const {
    return {modulo(tile.x - tiles.x, std::int64_t{1} << zoom), tile.y - tiles.y};
  }
  [[nodiscard]] bool contains(const WebTile& tile) const {
    return holds(whole(tiles.size()), place_of(tile));
  }
  /// The tiles of a lower zoom that hold these.
  [[nodiscard]] TileRange at_zoom(int lower) const;
};

/// West, south, east and north in degrees, of a grid on Web Mercator. Across the antimeridian
/// it has all longitudes, since readers take nothing else.
std::array<double, 4> bounds_in_degrees(const Grid& grid);

}  // namespace rasterproc
