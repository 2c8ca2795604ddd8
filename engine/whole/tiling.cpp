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
  Point place;
  tile.for_each_on_border([&](int cell, Node each) {
    if (each == node) place = tile.place_of(cell);
  });
  return place;
}

Tile::Tile(const Tiling& tiling, std::int64_t index, std::pmr::memory_resource* memory)
    : number(index),
      cells(tiling.tiles()[index]),
      width(static_cast<int>(cells.width)),
      height(static_cast<int>(cells.height)),
      pitch(width + 2),
      size(pitch * (height + 2)),
      first_node(tiling.first_node(index)),
      tiling_(tiling),
      memory_(memory) {
  std::ranges::transform(steps, neighbours.begin(), [this](Point step) { return offset_of(step); });
}

}  // namespace rasterproc::operations
