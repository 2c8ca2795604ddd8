#include "budget/launch_pacer.hpp"

#include <algorithm>
#include <limits>

#include "core/rect.hpp"

namespace rasterproc {

LaunchPacer::LaunchPacer(const DeviceInfo& device, const PassLoad& pass)
    : target_seconds_(device.may_have_watchdog ? 0.1 : 0.2),
      group_(pass.occupancy.work_group),
      least_rows_(pass.item_per_row ? 4 * device.compute_units : group_.height) {
  // With less than a group on each unit, a launch takes no less time. Without a watchdog there is
  // no need to go below what fills the device.
  const std::int64_t groups =
      device.may_have_watchdog ? device.compute_units : pass.occupancy.running_groups;
  least_work_ = pass.item_per_row ? least_rows_ * 16 : groups * group_.area();
}

std::int64_t LaunchPacer::allowed_work() const {
  if (!seconds_per_cell_) return least_work_;
  // A short launch says little about a long one, so they grow by steps.
  const double work =
      std::min(target_seconds_ / *seconds_per_cell_, 4 * static_cast<double>(most_work_timed_));
  return std::max(least_work_, static_cast<std::int64_t>(work));
}

Rect LaunchPacer::next(std::vector<Rect>& remaining, const CountWork& work_in) const {
  Rect area = remaining.back();
  remaining.pop_back();
  const std::int64_t allowed = allowed_work();
  for (std::int64_t work = work_in(area); work > allowed; work = work_in(area)) {
    // Into equal parts, so that no sliver is left to run on a nearly idle device.
    const std::int64_t parts = divide_up(work, allowed);
    Rect rest = area;
    if (area.height >= 2 * least_rows_) {
      area.height = std::max(least_rows_, round_down(area.height / parts, group_.height));
      rest = {area.x, area.bottom(), area.width, rest.height - area.height};
    } else if (area.width > group_.width) {
      area.width = std::max(group_.width, round_down(area.width / parts, group_.width));
      rest = {area.right(), area.y, rest.width - area.width, area.height};
    } else {
      break;
    }
    remaining.push_back(rest);
  }
  return area;
}

double LaunchPacer::predicted_seconds(std::int64_t work) const {
  if (work > most_work_timed_) return std::numeric_limits<double>::infinity();
  return static_cast<double>(work) * seconds_per_cell_.value_or(0);
}

void LaunchPacer::record(std::int64_t work, double seconds) {
  if (work == 0) return;
  // The time of a launch that is both small and short is mostly overhead.
  const bool telling =
      !seconds_per_cell_ || work >= allowed_work() / 4 || seconds >= target_seconds_ / 4;
  most_work_timed_ = std::max(most_work_timed_, work);
  if (!telling) return;
  // Bad news is believed at once, and good news by halves.
  const double measured = std::max(seconds, 1e-9) / static_cast<double>(work);
  seconds_per_cell_ = std::max(measured, seconds_per_cell_.value_or(0) / 2);
}

}  // namespace rasterproc
