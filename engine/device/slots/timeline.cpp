#include "device/slots/timeline.hpp"

#include <algorithm>
#include <functional>

namespace rasterproc {

void Timeline::add_apart(Activity activity, std::uint64_t length_ns) {
  if (activity == Activity::kernel) {
    ++launches_;
    longest_launch_ns_ = std::max(longest_launch_ns_, length_ns);
  }
  busy_ns_.at(static_cast<std::size_t>(activity)) += length_ns;
}

void Timeline::add(Activity activity, std::uint64_t start_ns, std::uint64_t end_ns) {
  add_apart(activity, end_ns - start_ns);
  for (const Interval& other : recent_) {
    if ((other.activity == Activity::kernel) == (activity == Activity::kernel)) continue;
    const std::uint64_t from = std::max(start_ns, other.start_ns);
    overlap_ns_ += std::max(from, std::min(end_ns, other.end_ns)) - from;
  }
  recent_.push_back({activity, start_ns, end_ns});
  // A command can overlap only those of the other tiles in the ring, which are seldom this many.
  constexpr std::size_t remembered_commands = 256;
  if (recent_.size() > remembered_commands) recent_.pop_front();
}

void Timeline::operator+=(const Timeline& more) {
  std::ranges::transform(busy_ns_, more.busy_ns_, busy_ns_.begin(), std::plus());
  overlap_ns_ += more.overlap_ns_;
  longest_launch_ns_ = std::max(longest_launch_ns_, more.longest_launch_ns_);
  launches_ += more.launches_;
}

}  // namespace rasterproc
