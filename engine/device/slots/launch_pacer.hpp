#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "schedule/frame.hpp"

namespace rasterproc {

/// Cuts a pass over a tile into short launches, starting small and learning from their times. A GPU
/// that drives a display is reset when a launch takes 0.6 to 2 s, and none can be cancelled.
class LaunchPacer {
 public:
  /// A launch's counts of present and of missing cells. Most kernels spend all their time on one
  /// kind, so a quick launch over a raster's empty corner says nothing of the rest.
  using Work = std::array<std::int64_t, 2>;
  using CountWork = std::function<Work(const Rect&)>;

  LaunchPacer(const DeviceInfo& device, const PassShape& pass);

  /// How long a launch is meant to take.
  [[nodiscard]] double target_seconds() const { return target_seconds_; }

  /// Takes the next launch from the areas that remain, which are whole work-groups and stay so.
  Rect next(std::vector<Rect>& remaining, const CountWork& work_in) const;

  /// How long a launch should take. Infinite until one as large has been timed.
  [[nodiscard]] double predicted_seconds(const Work& work) const;
  void record(const Work& work, double seconds);

 private:
  /// The speed for one kind of cell, which is charged with the whole time of each launch.
  struct Speed {
    std::int64_t most_cells_timed = 0;
    double seconds_per_cell = 0;
  };

  [[nodiscard]] std::int64_t allowed_cells(const Speed& speed) const;
  [[nodiscard]] std::int64_t launches_for(const Work& work) const;

  double target_seconds_;
  Size group_;
  std::int64_t least_rows_;  ///< An area with under twice these rows is cut into columns instead.
  std::int64_t least_cells_;
  std::array<Speed, 2> speeds_;
};

}  // namespace rasterproc
