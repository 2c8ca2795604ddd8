// The regions of a raster: connected cells of equal value.
#pragma once

#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

struct Region {
  std::int64_t size = 0;
  std::int64_t first = 0;  ///< Its first cell's place in the raster's row order.
  double value = 0;
  Node node = no_node;  ///< Its representative, or no_node if it reaches no tile's border.
};

/// The pieces of regions that are connected within one tile, in the row order of their first cells.
class Pieces {
 public:
  Pieces(const Store& band, const Tile& tile, bool diagonal);

  [[nodiscard]] int count() const { return static_cast<int>(regions.size()); }
  /// -1 for a missing cell.
  [[nodiscard]] int piece_at(int cell) const { return pieces_[cell]; }

  /// Calls `action` with the numbers of two pieces wherever they touch.
  void for_each_contact(const auto& action) const {
    for (const int back : earlier_neighbours_) {
      const auto is_contact = [&](int cell) {
        return all(pieces_[cell] != pieces_[cell - back], pieces_[cell] >= 0,
                   pieces_[cell - back] >= 0);
      };
      for (const int cell : tile_.cells_where(is_contact))
        action(pieces_[cell], pieces_[cell - back]);
    }
  }

  /// The tile's cells, each with the value for its piece.
  [[nodiscard]] Values<double> painted(const Values<double>& by_piece) const;

  Values<Region> regions;  ///< For each piece, the region that it is part of.
  Values<int> first_cells;

 private:
  void join_equal_cells(const Values<double>& values);

  const Tile& tile_;
  std::vector<int> earlier_neighbours_;  ///< How far before a cell they lie. The left one is first.
  Values<int> pieces_;
};

class RegionMap {
 public:
  /// Sweeps the first input once, and joins its pieces across the borders. Heeds the parameter
  /// `diagonal`.
  explicit RegionMap(WholeRaster& raster);

  /// A tile's pieces, with their whole regions.
  [[nodiscard]] Pieces pieces_in(const Tile& tile) const;
  /// The region of a cell on a border. Its size is 0 if the cell is missing.
  [[nodiscard]] const Region& region_at(Node node) const { return regions_[regions_[node].node]; }

  [[nodiscard]] std::size_t neighbours() const { return diagonal_ ? 8 : 4; }
  [[nodiscard]] std::int64_t rank_of(Point cell) const {
    return cell.y * raster_.tiling.raster().width + cell.x;
  }
  [[nodiscard]] Point first_cell_of(const Region& region) const {
    return {region.first % raster_.tiling.raster().width,
            region.first / raster_.tiling.raster().width};
  }

 private:
  [[nodiscard]] Pieces local_pieces(const Tile& tile) const;

  WholeRaster& raster_;
  bool diagonal_;
  Region* regions_;  ///< A union-find forest over the nodes. Only roots describe a whole region.
};

}  // namespace rasterproc::operations
