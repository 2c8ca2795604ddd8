#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "budget/limits.hpp"

namespace rasterproc {

/// Time is a budget too. A GPU that drives a display is reset when one launch takes 0.6 to 2 s, and
/// no launch can be cancelled. So this cuts a pass over a tile into launches that should each be
/// short, starting small and learning from how long they take.
class LaunchPacer {
 public:
  /// How many cells of an area give the kernel work to do.
  using CountWork = std::function<std::int64_t(const Rect&)>;

  LaunchPacer(const DeviceInfo& device, const PassLoad& pass);

  /// How long a launch is meant to take.
  [[nodiscard]] double target_seconds() const { return target_seconds_; }

  /// Takes the next launch from the areas that remain, which are whole work-groups and stay so.
  Rect next(std::vector<Rect>& remaining, const CountWork& work_in) const;

  /// Infinite until a launch as large has been timed.
  [[nodiscard]] double predicted_seconds(std::int64_t work) const;
  void record(std::int64_t work, double seconds);

 private:
  [[nodiscard]] std::int64_t allowed_work() const;

  double target_seconds_;
  Size group_;
  std::int64_t least_rows_;  ///< Lower launches are cut across instead.
  std::int64_t least_work_;
  std::int64_t most_work_timed_ = 0;
  std::optional<double> seconds_per_cell_;
};

}  // namespace rasterproc
