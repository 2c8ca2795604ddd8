#pragma once

#include <array>
#include <cstdint>
#include <deque>

namespace rasterproc {

/// Adds up, by the device's own clock, how long it spent on each kind of command, and how much of
/// its transfers was hidden behind kernels.
class Timeline {
 public:
  enum class Activity { upload, kernel, download };

  /// Records a command. They must come roughly in order of time, as they do tile by tile.
  void add(Activity activity, std::uint64_t start_ns, std::uint64_t end_ns);

  /// Records a command of which only the length is known.
  void add_apart(Activity activity, std::uint64_t length_ns);

  /// Adds the totals of another queue's commands.
  void operator+=(const Timeline& more);

  [[nodiscard]] double seconds(Activity activity) const {
    return to_seconds(busy_ns_.at(static_cast<std::size_t>(activity)));
  }
  [[nodiscard]] double overlap_seconds() const { return to_seconds(overlap_ns_); }
  [[nodiscard]] std::int64_t launches() const { return launches_; }
  [[nodiscard]] double longest_launch_seconds() const { return to_seconds(longest_launch_ns_); }

 private:
  struct Interval {
    Activity activity;
    std::uint64_t start_ns;
    std::uint64_t end_ns;
  };

  static double to_seconds(std::uint64_t ns) { return static_cast<double>(ns) * 1e-9; }

  std::deque<Interval> recent_;
  std::array<std::uint64_t, 3> busy_ns_{};
  std::uint64_t overlap_ns_ = 0;
  std::uint64_t longest_launch_ns_ = 0;
  std::int64_t launches_ = 0;
};

/// What a job has asked of the device so far.
struct DeviceUsage {
  Timeline timeline;
  std::uint64_t peak_bytes = 0;
};

}  // namespace rasterproc
