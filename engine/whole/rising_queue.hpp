#pragma once

#include <algorithm>
#include <cmath>

#include "whole/tiling.hpp"

namespace rasterproc::operations {

/// Gives back a tile's cells, lowest first. Each waits unsorted in a thin slice of the tile's range
/// of heights until that slice's turn, so the heap stays small.
class RisingQueue {
 public:
  /// A cell's height must not change while it waits.
  RisingQueue(const Tile& tile, const Values<double>& heights)
      : heights_(heights), firsts_(tile.array_of(none)), nexts_(tile.array_of(none)) {
    double highest = -HUGE_VAL;
    for (const double height : heights) {
      lowest_ = std::min(lowest_, height);
      highest = std::max(highest, height);
    }
    const double slices = tile.size / 4.0;
    slices_per_unit_ =
        std::isnormal(slices / (highest - lowest_)) ? slices / (highest - lowest_) : 0;
  }

  [[nodiscard]] bool empty() const { return count_ == 0; }

  void push(int cell) {
    ++count_;
    const int slice =
        slices_per_unit_ > 0 ? static_cast<int>((heights_[cell] - lowest_) * slices_per_unit_) : 0;
    if (slice > slice_) {
      nexts_[cell] = std::exchange(firsts_[slice], cell);
    } else {
      add_to_heap(cell);
    }
  }

  int pop() {
    --count_;
    while (heap_.empty()) {
      for (int cell = firsts_[++slice_]; cell != none; cell = nexts_[cell]) add_to_heap(cell);
    }
    std::ranges::pop_heap(heap_, std::greater(), &Waiting::height);
    const int cell = heap_.back().cell;
    heap_.pop_back();
    return cell;
  }

 private:
  static constexpr int none = -1;

  struct Waiting {
    double height;
    int cell;
  };

  void add_to_heap(int cell) {
    heap_.push_back({heights_[cell], cell});
    std::ranges::push_heap(heap_, std::greater(), &Waiting::height);
  }

  const Values<double>& heights_;
  Values<int> firsts_;  ///< For each slice, the first of a list of cells.
  Values<int> nexts_;   ///< For each cell, the next of its list.
  std::vector<Waiting> heap_;
  double lowest_ = HUGE_VAL;
  double slices_per_unit_;
  int slice_ = -1;  ///< The slice that the heap holds.
  int count_ = 0;
};

}  // namespace rasterproc::operations
