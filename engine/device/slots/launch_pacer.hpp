#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "schedule/frame.hpp"

namespace rasterproc {

/// Time is a budget too. A GPU that drives a display is reset when one launch takes 0.6 to 2 s, and
/// no launch can be cancelled. So this cuts a pass over a tile into launches that should each be
/// short, starting small and learning from how long they take.
class LaunchPacer {
 public:
  /// The cells of a launch that are present, and those that are missing. Most kernels spend all
  /// their time on one kind, so a quick launch over a raster's empty corner says nothing of the
  /// rest.
  using Work = std::array<std::int64_t, 2>;
  using CountWork = std::function<Work(const Rect&)>;

  LaunchPacer(const DeviceInfo& device, const PassShape& pass);

  /// How long a launch is meant to take.
  [[nodiscard]] double target_seconds() const { return target_seconds_; }

  /// Takes the next launch from the areas that remain, which are whole work-groups and stay so.
  Rect next(std::vector<Rect>& remaining, const CountWork& work_in) const;

  /// Infinite until a launch as large has been timed.
  [[nodiscard]] double predicted_seconds(const Work& work) const;
  void record(const Work& work, double seconds);

 private:
  /// What is known of one kind of cell, blaming it for the whole time of each launch.
  struct Pace {
    std::int64_t most_cells_timed = 0;
    double seconds_per_cell = 0;
  };

  [[nodiscard]] std::int64_t allowed_cells(const Pace& pace) const;
  [[nodiscard]] std::int64_t launches_for(const Work& work) const;

  double target_seconds_;
  Size group_;
  std::int64_t least_rows_;  ///< Lower launches are cut across instead.
  std::int64_t least_cells_;
  std::array<Pace, 2> paces_;
};

}  // namespace rasterproc
