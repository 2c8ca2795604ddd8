#include "device/slots/launch_pacer.hpp"

#include <algorithm>
#include <limits>

#include "core/rect.hpp"

namespace rasterproc {

LaunchPacer::LaunchPacer(const DeviceInfo& device, const PassShape& pass)
    : target_seconds_(device.may_have_watchdog ? 0.1 : 0.2),
      group_(pass.unit()),
      least_rows_(pass.row_step > 0 ? 4 * device.compute_units : group_.height) {
  // With less than a group on each unit, a launch takes no less time. Without a watchdog there is
  // no need to go below what fills the device.
  const std::int64_t groups =
      device.may_have_watchdog ? device.compute_units : pass.occupancy.running_groups;
  least_cells_ = pass.row_step > 0 ? least_rows_ * 16 : groups * group_.area();
}

std::int64_t LaunchPacer::allowed_cells(const Speed& speed) const {
  if (speed.most_cells_timed == 0) return least_cells_;
  // A short launch says little about a long one, so they grow by steps.
  const double cells = std::min(target_seconds_ / speed.seconds_per_cell,
                                4 * static_cast<double>(speed.most_cells_timed));
  return std::max(least_cells_, static_cast<std::int64_t>(cells));
}

std::int64_t LaunchPacer::launches_for(const Work& work) const {
  return std::max(divide_up(work[0], allowed_cells(speeds_[0])),
                  divide_up(work[1], allowed_cells(speeds_[1])));
}

Rect LaunchPacer::next(std::vector<Rect>& remaining, const CountWork& work_in) const {
  Rect area = remaining.back();
  remaining.pop_back();
  // The area is cut into equal parts, so that no sliver is left to run on a nearly idle device.
  for (auto parts = launches_for(work_in(area)); parts > 1; parts = launches_for(work_in(area))) {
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

double LaunchPacer::predicted_seconds(const Work& work) const {
  double seconds = 0;
  for (std::size_t kind = 0; kind < work.size(); ++kind) {
    if (work[kind] > speeds_[kind].most_cells_timed) return std::numeric_limits<double>::infinity();
    seconds = std::max(seconds, static_cast<double>(work[kind]) * speeds_[kind].seconds_per_cell);
  }
  return seconds;
}

void LaunchPacer::record(const Work& work, double seconds) {
  for (std::size_t kind = 0; kind < work.size(); ++kind) {
    if (work[kind] == 0) continue;
    Speed& speed = speeds_[kind];
    // The time of a launch that is both small and short is mostly overhead.
    if (speed.most_cells_timed == 0 || work[kind] >= allowed_cells(speed) / 4 ||
        seconds >= target_seconds_ / 4) {
      // A slower speed is adopted at once, and a faster one by at most a factor of two.
      const double measured = std::max(seconds, 1e-9) / static_cast<double>(work[kind]);
      speed.seconds_per_cell = std::max(measured, speed.seconds_per_cell / 2);
    }
    speed.most_cells_timed = std::max(speed.most_cells_timed, work[kind]);
  }
}

}  // namespace rasterproc
