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

/// The pieces of regions that are connected within one tile, on the device. A piece is known by its
/// first cell in row order, its root.
struct Pieces {
  Pieces(DeviceTile& of_tile, const Store& band, bool diagonal);

  DeviceTile& tile;
  DeviceArray values;
  DeviceArray roots;  ///< For each cell, or no_cell if it is missing.
};

class RegionMap {
 public:
  /// Is shown a tile's pieces, and the list that roots_in() will give.
  using Look = std::function<void(const Pieces&, const DeviceArray& roots)>;

  /// Sweeps the first input once, and joins its pieces across the borders. Heeds the parameter
  /// `diagonal`. Unless it `measures` them, the regions' sizes say only that they are not empty.
  RegionMap(WholeRaster& raster, bool measures, const Look& look = {});

  [[nodiscard]] Pieces pieces_in(DeviceTile& tile) const {
    return {tile, *raster_.inputs[0], diagonal_};
  }
  /// For each of a tile's nodes, the root of its piece if it is that piece's first node, and
  /// otherwise no_cell.
  [[nodiscard]] Values<int> roots_in(const Tile& tile) const;
  /// Sets `plane` at the root of each piece on the border to something of its whole region.
  void put_on_roots(DeviceTile& tile, const DeviceArray& plane, const auto& of_region) const {
    const Values<int> roots = roots_in(tile);
    Values<double> values(std::ssize(roots));
    for (std::int64_t i = 0; i < std::ssize(roots); ++i) {
      if (roots[i] != no_cell)
        values[i] = static_cast<double>(of_region(region_at(tile.first_node + i), roots[i]));
    }
    tile.scatter(plane, tile.list(roots), tile.list(plane.type, values));
  }
  /// A plane with the size of each piece's whole region at its root.
  [[nodiscard]] DeviceArray sizes_of(const Pieces& pieces) const;

  /// The region of a cell on a border. Its size is 0 if the cell is missing.
  [[nodiscard]] const Region& region_at(Node node) const { return regions_[regions_[node].node]; }

  [[nodiscard]] bool is_diagonal() const { return diagonal_; }
  [[nodiscard]] std::size_t neighbours() const { return diagonal_ ? 8 : 4; }
  [[nodiscard]] std::int64_t rank_of(Point cell) const {
    return cell.y * raster_.tiling.raster().width + cell.x;
  }
  [[nodiscard]] Point first_cell_of(const Region& region) const {
    return {region.first % raster_.tiling.raster().width,
            region.first / raster_.tiling.raster().width};
  }

 private:
  void note_border(const Pieces& pieces, bool measures, const Look& look);

  WholeRaster& raster_;
  bool diagonal_;
  Region* regions_;  ///< A union-find forest over the nodes. Only roots describe a whole region.
  int* roots_;       ///< For each node, as roots_in() gives them.
};

}  // namespace rasterproc::operations
