// The tables that the host fills for each tile, and their layout, which the host, the budgeter and
// kernel/codegen/prelude/{levels,place}.cl agree on.
#pragma once

#include <vector>

#include "core/rect.hpp"

namespace rasterproc {

/// Either the coarser levels of a plane round a tile, or the places of a lattice of its cells.
///
/// Each begins with a head of ints, and goes on with reals. Positions count reals from the start.
struct TileTable {
  static constexpr std::int64_t head_entries = 256;
  static constexpr std::int64_t entries_per_place = 9;

  /// A rectangle of a level's cells, or of the lattice's nodes, row by row from `start`.
  struct Area {
    Rect cells;
    std::int64_t start = 0;

    /// A level's cells are followed by its tops, one for each square of this side.
    static constexpr std::int64_t top_side = 4;
    [[nodiscard]] Size tops() const {
      return {divide_up(cells.width, top_side), divide_up(cells.height, top_side)};
    }
  };

  std::vector<Halo> level_halos{};  ///< From level 1, each in its level's cells.
  std::int64_t place_step = 0;      ///< A power of two: a node is on every such column and row.

  /// One for each level, or one of places. `frame` is the cells of the raster that a slot holds.
  [[nodiscard]] std::vector<Area> areas(const Rect& frame) const;
  /// The room that a frame of that size needs, wherever it lies.
  [[nodiscard]] std::int64_t entries(Size frame) const;

  bool operator==(const TileTable&) const = default;
};

}  // namespace rasterproc
