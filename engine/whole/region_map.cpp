#include "whole/region_map.hpp"

#include <cmath>

#include "whole/links.hpp"

namespace rasterproc::operations {

Pieces::Pieces(const Store& band, const Tile& tile, bool diagonal)
    : size_(tile.size), pitch_(tile.pitch), slack_(diagonal ? 1 : 0) {
  const Values<double> values = read(band, tile);
  for (int cell = 0; cell < tile.size;) {
    const int start = cell++;
    if (std::isnan(values[start])) continue;
    while (values[cell] == values[start]) ++cell;
    runs_.push_back({start, cell, static_cast<int>(runs_.size())});
  }

  // For now a run's `piece` is an earlier run of the same piece.
  const auto parent_of = [this](int run) -> int& { return runs_[run].piece; };
  for_each_touching_runs([&](int one, int other) {
    if (values[runs_[one].start] != values[runs_[other].start]) return;
    const int a = root_of(one, parent_of);
    const int b = root_of(other, parent_of);
    parent_of(std::max(a, b)) = std::min(a, b);
  });
  for (int index = 0; index < std::ssize(runs_); ++index) {
    Run& run = runs_[index];
    if (run.piece == index) {
      run.piece = count();
      regions.push_back({.value = values[run.start] + 0.0});  // -0 and 0 are one region
      first_cells.push_back(run.start);
    } else {
      run.piece = runs_[run.piece].piece;
    }
    regions[run.piece].size += run.end - run.start;
  }
}

int Pieces::piece_at(int cell) const {
  const auto run = std::ranges::upper_bound(runs_, cell, {}, &Run::end);
  return run != runs_.end() && run->start <= cell ? run->piece : -1;
}

Values<double> Pieces::painted(const Values<double>& by_piece) const {
  Values<double> values(size_, NAN);
  for (const auto& [start, end, piece] : runs_)
    std::fill(&values[start], &values[end], by_piece[piece]);
  return values;
}

RegionMap::RegionMap(WholeRaster& raster)
    : raster_(raster),
      diagonal_(raster.numbers.at("diagonal") != 0),
      regions_(raster.per_node<Region>()) {
  raster.sweep([this](const Tile& tile) {
    Pieces pieces = alone(tile);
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

Pieces RegionMap::alone(const Tile& tile) const {
  Pieces pieces(*raster_.inputs[0], tile, diagonal_);
  for (int piece = 0; piece < pieces.count(); ++piece)
    pieces.regions[piece].first = rank_of(tile.place_of(pieces.first_cells[piece]));
  return pieces;
}

Pieces RegionMap::pieces_in(const Tile& tile) const {
  Pieces pieces = alone(tile);
  tile.for_each_on_border([&](int cell, Node node) {
    if (regions_[node].node != no_node) pieces.regions[pieces.piece_at(cell)] = region_at(node);
  });
  return pieces;
}

}  // namespace rasterproc::operations
