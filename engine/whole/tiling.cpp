#include "whole/tiling.hpp"

namespace rasterproc::operations {
namespace {

/// How many cells of a tile's border come before one of them, in row order.
std::int64_t along_border(Size tile, std::int64_t x, std::int64_t y) {
  if (y == 0) return x;
  return tile.width + (y - 1) * std::min<std::int64_t>(tile.width, 2) +
         (y == tile.height - 1 ? x : std::min<std::int64_t>(x, 1));
}

}  // namespace

Tiling::Tiling(Size raster, Size tile, bool wraps)
    : tiles_(whole(raster), tile),
      wraps_(wraps),
      nodes_per_tile_(along_border(tile, tile.width - 1, tile.height - 1) + 1) {}

Node Tiling::node_at(Point cell) const {
  if (wraps_) cell.x = modulo(cell.x, raster().width);
  if (cell.x < 0 || cell.x >= raster().width || cell.y < 0 || cell.y >= raster().height)
    return no_node;
  const std::int64_t tile = tiles_.index_at(cell);
  const Rect cells = tiles_[tile];
  return first_node(tile) + along_border(cells.size(), cell.x - cells.x, cell.y - cells.y);
}

Point Tiling::place_of(Node node) const {
  const Tile tile(*this, tile_of(node));
  return tile.place_of(tile.border()[node - tile.first_node]);
}

Tile::Tile(const Tiling& of_tiling, std::int64_t index)
    : tiling(of_tiling),
      number(index),
      cells(tiling.tiles()[index]),
      width(static_cast<int>(cells.width)),
      height(static_cast<int>(cells.height)),
      pitch(width + 2),
      size(pitch * (height + 2)),
      first_node(tiling.first_node(index)) {}

Values<int> Tile::round(int margin) const {
  Values<int> found;
  const int last = width - 1 + margin;
  for (int y = -margin; y < height + margin; ++y) {
    const int stride = y == -margin || y == height - 1 + margin ? 1 : std::max(1, last + margin);
    for (int x = -margin; x <= last; x += stride) found.push_back(cell_at(x, y));
  }
  return found;
}

std::int64_t Tile::along_ring(Point place) const {
  return along_border({pitch, height + 2}, place.x - cells.x + 1, place.y - cells.y + 1);
}

}  // namespace rasterproc::operations
