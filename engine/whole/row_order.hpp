#pragma once

#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

/// Numbers some of the raster's cells in row order, although they are found tile by tile. They are
/// the cells of a plane of links that link to themselves.
class RowOrder {
 public:
  explicit RowOrder(WholeRaster& raster)
      : raster_(raster),
        columns_(raster.tiling.tiles().across()),
        before_(raster.array_of<std::int64_t>(count())) {}

  /// Adds a tile's cells. Returns a plane that numbers them from 1 in each row.
  DeviceArray add(DeviceTile& tile, const DeviceArray& ends) {
    DeviceArray numbers = tile.plane(tile.types.count, 0);
    const DeviceArray rows = tile.list(tile.types.count, Values<int>(tile.height, 1));
    tile.queue.launch("number_ends", tile.height, tile.shape(), ends, rows, numbers);
    for (std::int64_t y = tile.cells.y; const auto after : tile.values_of<std::int64_t>(rows))
      before_[index_of({tile.cells.x, y++})] = after - 1;
    return numbers;
  }

  void remove(Point cell) { --before_[index_of(cell)]; }

  /// Turns the counts into prefix sums. Call it once, when all cells are added and removed.
  void sum_up() {
    for (std::int64_t i = 0, sum = 0; i < count(); ++i, raster_.poll())
      sum += std::exchange(before_[i], sum);
  }

  /// How many cells come before those in that cell's row of its tile.
  [[nodiscard]] std::int64_t before(Point cell) const { return before_[index_of(cell)]; }

  /// Gives a tile's cells their numbers, from 1. A cell that was removed must have one that is not
  /// 0 already, and keeps it.
  void number(DeviceTile& tile, const DeviceArray& ends, const DeviceArray& numbers) const {
    Values<std::int64_t> firsts;
    for (std::int64_t y = tile.cells.y; y < tile.cells.bottom(); ++y)
      firsts.push_back(before({tile.cells.x, y}) + 1);
    tile.queue.launch("number_ends", tile.height, tile.shape(), ends,
                      tile.list(tile.types.count, firsts), numbers);
  }

 private:
  [[nodiscard]] std::int64_t count() const {
    return raster_.tiling.raster().height * columns_.count();
  }
  [[nodiscard]] std::int64_t index_of(Point cell) const {
    return cell.y * columns_.count() + columns_.block_at(cell.x);
  }

  WholeRaster& raster_;
  BlockGrid::Axis columns_;
  std::int64_t* before_;  ///< For each row of each tile, in row order.
};

}  // namespace rasterproc::operations
