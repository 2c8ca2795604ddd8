#pragma once

#include <cmath>
#include <queue>

#include "whole/tiling.hpp"

namespace rasterproc::operations {

/// Cells in about the order of their costs: in buckets of one width, each first in, first out
/// (Dial 1969, doi:10.1145/363269.363610). Those beyond the last bucket wait in a heap.
class BucketQueue {
 public:
  /// Readies an empty queue.
  void reset(double width) {
    buckets_per_cost_ = 1 / width;
    origin_ = -HUGE_VAL;
  }

  void push(int cell, double cost) {
    const double bucket = (cost - origin_) * buckets_per_cost_;
    if (!(bucket < bucket_count)) return far_.emplace(cost, cell);
    const auto place = static_cast<int>(std::max<double>(bucket, current_));
    buckets_[place].push_back(cell);
    last_ = std::max(last_, place);
  }

  /// Gives `take` each cell, and those that it pushes, until there is none.
  void drain(const auto& take) {
    while (!far_.empty()) {
      origin_ = far_.top().first;
      current_ = last_ = 0;
      for (; !far_.empty() && (far_.top().first - origin_) * buckets_per_cost_ < bucket_count;
           far_.pop())
        push(far_.top().second, far_.top().first);
      for (; current_ <= last_; ++current_) {
        while (!buckets_[current_].empty()) {
          taken_.swap(buckets_[current_]);
          for (const int cell : taken_) take(cell);
          taken_.clear();
        }
      }
    }
  }

 private:
  static constexpr int bucket_count = 512;

  double buckets_per_cost_ = 1;
  double origin_ = -HUGE_VAL;  ///< The cost at which the first bucket begins.
  int current_ = 0;
  int last_ = 0;  ///< No later bucket has a cell.
  Values<std::vector<int>> buckets_{bucket_count};
  std::vector<int> taken_;
  std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>>
      far_;
};

}  // namespace rasterproc::operations
