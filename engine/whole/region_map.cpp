#include "whole/region_map.hpp"

#include <cmath>

#include "whole/links.hpp"

namespace rasterproc::operations {

Pieces::Pieces(const Store& band, const Tile& tile, bool diagonal)
    : first_cells(tile.array_of(0)),
      tile_(tile),
      earlier_neighbours_{1, tile.pitch},
      pieces_(tile.array_of(-1)) {
  if (diagonal)
    earlier_neighbours_.insert(earlier_neighbours_.end(), {tile.pitch - 1, tile.pitch + 1});
  const Values<double> values = read(band, tile);
  join_equal_cells(values);
  first_cells = tile.cells_where(
      [&](int cell) { return all(pieces_[cell] == cell, !std::isnan(values[cell])); });
  regions.reserve(first_cells.size());
  for (const int cell : first_cells)
    regions.push_back({.value = values[cell] + 0.0});  // -0 and 0 are one region

  int count = 0;
  tile.for_each_cell([&](int cell) {
    if (std::isnan(values[cell])) {
      pieces_[cell] = -1;
      return;
    }
    const int earlier = std::exchange(pieces_[cell], count);
    pieces_[cell] = pieces_[earlier];
    count += static_cast<int>(earlier == cell);
    ++regions[pieces_[cell]].size;
  });
}

/// Links each cell to an earlier cell of its piece, and a piece's first cell to itself.
void Pieces::join_equal_cells(const Values<double>& values) {
  const auto goes_on = [&](int cell) { return values[cell] == values[cell - 1]; };
  int start = 0;
  tile_.for_each_cell([&](int cell) {
    start = std::max(start, cell * static_cast<int>(!goes_on(cell)));
    pieces_[cell] = start;
  });
  const auto parent_of = [this](int cell) -> int& { return pieces_[cell]; };
  for (const int back : std::span(earlier_neighbours_).subspan(1)) {
    // Two runs of equal cells are joined where they first touch.
    const auto begins_contact = [&](int cell) {
      return all(values[cell] == values[cell - back],
                 !all(goes_on(cell), values[cell] == values[std::max(0, cell - back - 1)]));
    };
    for (const int cell : tile_.cells_where(begins_contact)) {
      const int a = root_of(pieces_[cell], parent_of);
      const int b = root_of(pieces_[cell - back], parent_of);
      parent_of(std::max(a, b)) = std::min(a, b);
    }
  }
}

Values<double> Pieces::painted(const Values<double>& by_piece) const {
  Values<double> values = tile_.array_of<double>(NAN);
  tile_.for_each_cell([&](int cell) {
    if (pieces_[cell] >= 0) values[cell] = by_piece[pieces_[cell]];
  });
  return values;
}

RegionMap::RegionMap(WholeRaster& raster)
    : raster_(raster),
      diagonal_(raster.numbers.at("diagonal") != 0),
      regions_(raster.per_node<Region>()) {
  raster.sweep([this](const Tile& tile) {
    Pieces pieces = local_pieces(tile);
    tile.for_each_on_border([&](int cell, Node node) {
      const int piece = pieces.piece_at(cell);
      if (piece < 0) return;
      if (pieces.regions[piece].node == no_node) pieces.regions[piece].node = node;
      regions_[node] = pieces.regions[piece];
    });
  });

  const auto parent_of = [this](Node node) -> Node& { return regions_[node].node; };
  raster.for_each_crossing(neighbours(), [&](Node node, Node other) {
    if (other < node || regions_[node].value != regions_[other].value) return;
    Region* a = &regions_[root_of(node, parent_of)];
    Region* b = &regions_[root_of(other, parent_of)];
    if (a == b || a->size == 0 || b->size == 0) return;
    if (b->first < a->first) std::swap(a, b);
    a->size += b->size;
    b->node = a->node;
  });
  raster.for_each_node([&](Node node) { parent_of(node) = root_of(node, parent_of); });
}

Pieces RegionMap::local_pieces(const Tile& tile) const {
  Pieces pieces(*raster_.inputs[0], tile, diagonal_);
  for (int piece = 0; piece < pieces.count(); ++piece)
    pieces.regions[piece].first = rank_of(tile.place_of(pieces.first_cells[piece]));
  return pieces;
}

Pieces RegionMap::pieces_in(const Tile& tile) const {
  Pieces pieces = local_pieces(tile);
  tile.for_each_on_border([&](int cell, Node node) {
    if (regions_[node].node != no_node) pieces.regions[pieces.piece_at(cell)] = region_at(node);
  });
  return pieces;
}

}  // namespace rasterproc::operations
