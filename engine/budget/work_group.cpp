#include "budget/work_group.hpp"

#include <algorithm>
#include <bit>

#include "core/fail.hpp"
#include "core/rect.hpp"

namespace rasterproc {
namespace {

// A GPU likes a patch as wide as its SIMD lanes, whose neighbourhoods share a cache. A CPU runs a
// group as two loops and vectorises the inner one, which should be long.
constexpr Size gpu_work_group{32, 8};
constexpr Size cpu_work_group{128, 8};

bool is_cpu(const DeviceLimits& device) { return device.info.type == DeviceType::cpu; }

/// A CPU driver keeps the private memory of a whole group on one stack, and overruns it unasked.
std::int64_t items_on_one_stack(const DeviceLimits& device, std::uint64_t private_bytes,
                                std::uint64_t share_of_stack) {
  return static_cast<std::int64_t>(device.stack_bytes / share_of_stack /
                                   std::max<std::uint64_t>(private_bytes, 1));
}

void check_stack(const DeviceLimits& device, const KernelLimits& kernel, std::int64_t items) {
  const std::uint64_t private_bytes = kernel.private_bytes.value_or(0);
  if (!is_cpu(device) || items <= items_on_one_stack(device, private_bytes, 2)) return;
  fail(ErrorKind::budget,
       "the kernel needs {} of private memory for a work-group of {}, and a thread of {} has a "
       "stack of {}, of which it may use half; make its arrays smaller, or raise 'ulimit -s'",
       format_bytes((Bytes(private_bytes) * items).count()), items, device.info.name,
       format_bytes(device.stack_bytes));
}

Size required_group(const DeviceLimits& device, const KernelLimits& kernel, std::int64_t most) {
  const Size group = *kernel.required_work_group;
  if (group.area() > most || group.width > device.largest_group_sides.width ||
      group.height > device.largest_group_sides.height) {
    fail(ErrorKind::budget,
         "the kernel requires a work-group of {} x {}, but {} runs it with at most {} work-items, "
         "and no more than {} x {}; lower its reqd_work_group_size",
         group.width, group.height, device.info.name, most, device.largest_group_sides.width,
         device.largest_group_sides.height);
  }
  check_stack(device, kernel, group.area());
  return group;
}

std::int64_t power_of_two_within(std::int64_t limit) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(limit)));
}

}  // namespace

Size choose_work_group(const DeviceLimits& device, const KernelLimits& kernel) {
  std::int64_t most = std::min(device.info.largest_work_group, kernel.largest_work_group);
  if (kernel.required_work_group) return required_group(device, kernel, most);

  check_stack(device, kernel, 1);
  if (is_cpu(device)) {
    // Aim for an eighth of the stack: a function that is inlined twice has its arrays twice.
    const auto fit =
        kernel.private_bytes ? items_on_one_stack(device, *kernel.private_bytes, 8) : 1;
    most = std::clamp<std::int64_t>(fit, 1, most);
  }

  const Size liked = is_cpu(device) ? cpu_work_group : gpu_work_group;
  const std::int64_t widest = std::min(most, device.largest_group_sides.width);
  const std::int64_t lanes = kernel.preferred_multiple;
  const std::int64_t width =
      lanes <= widest
          ? lanes * power_of_two_within(std::max(lanes, std::min(liked.width, widest)) / lanes)
          : power_of_two_within(widest);
  const std::int64_t rows = std::min(std::min(most, liked.area()) / width,
                                     std::min(liked.height, device.largest_group_sides.height));
  return {width, power_of_two_within(std::max<std::int64_t>(rows, 1))};
}

std::int64_t concurrent_work_items(const DeviceLimits& device, Size work_group) {
  const std::int64_t per_unit = is_cpu(device) ? work_group.area() : device.resident_items_per_unit;
  return device.info.compute_units * per_unit;
}

}  // namespace rasterproc
