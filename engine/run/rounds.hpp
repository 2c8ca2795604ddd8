#pragma once

#include "run/sweeper.hpp"

namespace rasterproc {

/// One sweep of a loop's state through several steps.
struct Round {
  /// Throws a budget error if it does not fit. With `is_one_tile` it holds the whole raster on the
  /// device. It refers to the sweeper.
  Round(const Sweeper& sweeper, const Phase& phase, std::int64_t steps, bool is_one_tile);
  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;

  std::int64_t steps;
  Graph graph;
  SweepRequest request;
  DevicePlan plan;
};

/// The round of up to that many steps that takes the least time for each.
std::unique_ptr<Round> best_round(const Sweeper& sweeper, const Phase& phase,
                                  std::int64_t most_steps, bool may_be_one_tile = true);

}  // namespace rasterproc
