#pragma once

#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

/// Numbers some of the raster's cells in row order, although they are found tile by tile.
class RowOrder {
 public:
  explicit RowOrder(WholeRaster& raster)
      : raster_(raster),
        columns_(raster.tiling.tiles().across()),
        before_(raster.array_of<std::int64_t>(count())) {}

  /// Adds a cell, and returns how many were added before it in its row of its tile.
  std::int64_t add(Point cell) { return before_[index_of(cell)]++; }

  /// Turns the counts into prefix sums. Call it once, when all cells are added.
  void sum_up() {
    for (std::int64_t i = 0, sum = 0; i < count(); ++i, raster_.poll())
      sum += std::exchange(before_[i], sum);
  }

  /// The number, from 1, of the first cell that was added in that cell's row of its tile.
  [[nodiscard]] std::int64_t first_beside(Point cell) const { return before_[index_of(cell)] + 1; }

  /// Gives a tile's cells their numbers, if it is asked for each in row order.
  class Counter {
   public:
    explicit Counter(const RowOrder& order) : order_(order) {}

    std::int64_t number_of(Point cell) {
      if (std::exchange(row_, cell.y) != cell.y) next_ = order_.first_beside(cell);
      return next_++;
    }

   private:
    const RowOrder& order_;
    std::int64_t row_ = -1;
    std::int64_t next_ = 0;
  };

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
