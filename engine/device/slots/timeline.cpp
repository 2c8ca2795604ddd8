#include "device/slots/timeline.hpp"

#include <algorithm>

namespace rasterproc {

void Timeline::add(Activity activity, std::uint64_t start_ns, std::uint64_t end_ns) {
  if (activity == Activity::kernel) {
    ++launches_;
    longest_launch_ns_ = std::max(longest_launch_ns_, end_ns - start_ns);
  }
  busy_ns_.at(static_cast<std::size_t>(activity)) += end_ns - start_ns;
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

}  // namespace rasterproc
