#pragma once

#include <cmath>

#include "whole/tiling.hpp"

namespace rasterproc::operations {

/// The lowest height in each square of a plane. A missing cell is lower than any.
template <typename Real>
class LowestCells {
 public:
  LowestCells(const Real* heights, Size size)
      : columns_(divide_up(size.width, side)),
        lowest_(columns_ * divide_up(size.height, side), INFINITY) {
    Values<Real> of_columns(size.width);
    for (std::int64_t top = 0; top < size.height; top += side) {
      std::ranges::fill(of_columns, INFINITY);
      for (std::int64_t y = top; y < std::min(top + side, size.height); ++y) {
        for (std::int64_t x = 0; x < size.width; ++x) {
          const Real height = heights[y * size.width + x];
          of_columns[x] = std::min(of_columns[x], std::isnan(height) ? -INFINITY : height);
        }
      }
      for (std::int64_t x = 0; x < size.width; ++x) {
        Real& lowest = lowest_[top / side * columns_ + x / side];
        lowest = std::min(lowest, of_columns[x]);
      }
    }
  }

  /// If this is false, none of those cells is lower than the level.
  [[nodiscard]] bool may_be_below(const Rect& cells, Real level) const {
    for (std::int64_t y = cells.y / side; y * side < cells.bottom(); ++y) {
      for (std::int64_t x = cells.x / side; x * side < cells.right(); ++x) {
        if (lowest_[y * columns_ + x] < level) return true;
      }
    }
    return false;
  }

 private:
  static constexpr std::int64_t side = 16;

  std::int64_t columns_;
  Values<Real> lowest_;
};

}  // namespace rasterproc::operations
