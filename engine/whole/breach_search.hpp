// The cheapest cut from a pit to lower ground.
#pragma once

#include <bit>
#include <cmath>

#include "whole/row_metric.hpp"

namespace rasterproc::operations {

/// Searches a window of heights from one pit after another, by Dijkstra's method. A search depends
/// on nothing but the cells round its pit, since ties go by row order.
template <typename Real>
class BreachSearch {
 public:
  struct Window {
    const Real* heights;
    const std::uint8_t* is_burnt;  ///< Null if no cell is.
    int pitch;
  };

  /// A path keeps within an ellipse of those radii, and within `reach`. The window must have one
  /// more cell than that round each pit. `most_depth` may be NaN.
  BreachSearch(Window window, std::array<double, 2> radii, Halo reach, double most_depth)
      : window_(window),
        most_depth_(most_depth),
        centre_(static_cast<int>((reach.y + 1) * window.pitch + reach.x + 1)),
        costs_(2 * centre_ + 1, closed),
        ways_(2 * centre_ + 1) {
    for (std::size_t way = 0; way < steps.size(); ++way)
      offsets_[way] = static_cast<int>(steps[way].y * window.pitch + steps[way].x);
    for (std::int64_t y = -reach.y; y <= reach.y; ++y) {
      const double left = 1 + 1e-9 - std::pow(static_cast<double>(y) / radii[1], 2);
      const auto half = std::min(reach.x, static_cast<std::int64_t>(radii[0] * std::sqrt(left)));
      std::fill_n(&costs_[centre_ + y * window.pitch - half], 2 * half + 1, INFINITY);
    }
  }

  /// If a path from the pit finds a lower cell or an outlet, calls `cut` with each cell on it.
  void run(int pit, const RowMetric::Row& row, const auto& cut) {
    std::ranges::copy(row.metres, lengths_.begin());
    shift_ = pit - centre_;
    level_ = window_.heights[pit];
    reach(centre_, 0, 0);
    int end = centre_;
    while (end == centre_ && !heap_.empty()) {
      std::ranges::pop_heap(heap_, std::greater());
      const auto place = static_cast<int>(heap_.back() & 0xffffffff);
      heap_.pop_back();
      if (costs_[place] == closed) continue;
      if (is_end(place)) end = place;
      if (end == centre_) spread_from(place);
    }
    for (; end != centre_; end -= offsets_[ways_[end]]) cut(end + shift_);
    for (const int place : reached_) costs_[place] = INFINITY;
    reached_.clear();
    heap_.clear();
  }

 private:
  static constexpr float closed = -1;

  /// Whether water that gets there has got away.
  [[nodiscard]] bool is_end(int place) const {
    const Real* const height = window_.heights + (place + shift_);
    bool ends = false;
    for (const int offset : offsets_) ends |= !(height[offset] >= level_);
    return ends;
  }

  void spread_from(int place) {
    const float cost = std::exchange(costs_[place], closed);
    const int cell = place + shift_;
    const bool is_on_line = window_.is_burnt != nullptr && window_.is_burnt[cell] != 0;
    for (std::uint8_t way = 0; way < no_way; ++way) {
      const int next = cell + offsets_[way];
      const Real depth =
          is_on_line && window_.is_burnt[next] != 0 ? 0 : window_.heights[next] - level_;
      const float total = cost + static_cast<float>(depth) * lengths_[way];
      if (total < costs_[place + offsets_[way]] && !(depth > most_depth_))
        reach(place + offsets_[way], total, way);
    }
  }

  void reach(int place, float cost, std::uint8_t way) {
    costs_[place] = cost;
    ways_[place] = way;
    reached_.push_back(place);
    heap_.push_back(std::uint64_t{std::bit_cast<std::uint32_t>(cost)} << 32 |
                    static_cast<std::uint32_t>(place));
    std::ranges::push_heap(heap_, std::greater());
  }

  Window window_;
  double most_depth_;
  std::array<int, 8> offsets_{};
  int centre_;  ///< A **place** is an index into the next two, in which the pit lies at this one.
  Values<float> costs_;
  Values<std::uint8_t> ways_;  ///< That of the last step to each place.

  int shift_ = 0;  ///< From a place to its cell in the window.
  Real level_ = 0;
  std::array<float, 8> lengths_{};
  std::vector<int> reached_;
  std::vector<std::uint64_t> heap_;  ///< A cost's bits, and then its place.
};

}  // namespace rasterproc::operations
