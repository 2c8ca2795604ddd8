#include "budget/work_group.hpp"

#include <algorithm>
#include <bit>

#include "budget/vendors.hpp"
#include "core/fail.hpp"
#include "core/rect.hpp"

namespace rasterproc {
namespace {

// A GPU is fastest on a patch as wide as its SIMD lanes, whose neighbourhoods share a cache. A CPU
// runs a group as two loops and vectorises the inner one, which should be long.
constexpr Size gpu_work_group{32, 8};
constexpr Size cpu_work_group{128, 8};

bool is_cpu(const DeviceLimits& device) { return device.info.type == DeviceType::cpu; }

std::int64_t power_of_two_within(std::int64_t limit) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(limit)));
}

/// Takes the driver's figure, or else the source's. The header's overrides either if it is larger.
void estimate_private_memory(const DeviceLimits& device, const KernelLimits& kernel,
                             Occupancy& result) {
  const auto take = [&](std::uint64_t bytes, std::string_view source) {
    result.private_bytes = bytes;
    result.private_source = source;
  };
  take(0, "unknown");
  if (kernel.array_bytes) take(*kernel.array_bytes, "source");
  // Only NVIDIA's report of 0 bytes is trusted, since its figures have been checked.
  if (const auto reported = kernel.reported_private_bytes;
      reported && (*reported > 0 || device.vendor == Vendor::nvidia)) {
    const auto sharers =
        static_cast<std::uint64_t>(rule_for(device).counts_threads ? kernel.preferred_multiple : 1);
    take((*reported + sharers - 1) / sharers, "driver");
  }
  if (const auto declared = kernel.declared_private_bytes;
      declared && *declared >= result.private_bytes) {
    take(*declared, "header");
  }
}

/// How many work-items fit a stack. A CPU driver keeps a whole group's private memory on one stack,
/// and does not check for overflow.
std::int64_t items_in(std::uint64_t stack_bytes, const Occupancy& result) {
  return static_cast<std::int64_t>(stack_bytes / std::max<std::uint64_t>(result.private_bytes, 1));
}

std::int64_t most_items(const DeviceLimits& device, const KernelLimits& kernel) {
  return std::min(device.info.largest_work_group, kernel.largest_work_group);
}

bool is_allowed(Size group, const DeviceLimits& device, const KernelLimits& kernel) {
  return group.area() <= most_items(device, kernel) &&
         group.width <= device.largest_group_sides.width &&
         group.height <= device.largest_group_sides.height;
}

void use_required_group(const DeviceLimits& device, const KernelLimits& kernel, Occupancy& result) {
  const Size group = *kernel.required_work_group;
  if (!is_allowed(group, device, kernel)) {
    fail(ErrorKind::budget,
         "the kernel requires a work-group of {} x {}, but {} runs it with at most {} work-items, "
         "and no more than {} x {}; lower its reqd_work_group_size",
         group.width, group.height, device.info.name, most_items(device, kernel),
         device.largest_group_sides.width, device.largest_group_sides.height);
  }
  result.work_group = group;
  result.work_group_limited_by = "required";
}

void choose_group(const DeviceLimits& device, const KernelLimits& kernel, Occupancy& result) {
  const Size preferred = is_cpu(device) ? cpu_work_group : gpu_work_group;
  const Size sides = device.largest_group_sides;
  const std::int64_t lanes = kernel.preferred_multiple;
  std::int64_t most = std::max(preferred.area(), lanes);
  result.work_group_limited_by = "speed";
  const auto limit = [&](std::int64_t items, std::string_view reason) {
    if (items >= most) return;
    most = std::max<std::int64_t>(items, 1);
    result.work_group_limited_by = reason;
  };
  limit(std::min(device.info.largest_work_group, sides.area()), "device");
  // A driver does not say why it allows a kernel a smaller group than the device. The likely cause
  // is local memory if the kernel uses over half of it, and otherwise registers.
  limit(kernel.largest_work_group,
        kernel.local_bytes > device.info.local_memory_bytes / 2 ? "local_memory" : "registers");
  if (is_cpu(device)) {
    // Use little of the stack, since the size is an estimate, and no more than a cache holds.
    limit(result.private_source == "unknown"
              ? 1
              : items_in(std::min(device.stack_bytes / 8, mib), result),
          "stack");
  }

  if (const auto hint = kernel.hinted_work_group;
      hint && is_allowed(*hint, device, kernel) &&
      (hint->area() <= most || result.work_group_limited_by == "speed")) {
    result.work_group = *hint;
    result.work_group_limited_by = "hint";
    return;
  }
  const std::int64_t widest = std::min(most, sides.width);
  const std::int64_t wanted = std::max(lanes, std::min(preferred.width, widest));
  const std::int64_t width =
      lanes <= widest ? lanes * power_of_two_within(wanted / lanes) : power_of_two_within(widest);
  result.work_group = {width, power_of_two_within(std::min(most / width, sides.height))};
}

void check_fit(const DeviceLimits& device, const KernelLimits& kernel, const Occupancy& result) {
  const std::int64_t items = result.work_group.area();
  if (is_cpu(device) && items > items_in(device.stack_bytes / 2, result)) {
    fail(ErrorKind::budget,
         "the kernel needs {} of private memory for a work-group of {}, and a thread of {} has a "
         "stack of {}, of which it may use half; make its arrays smaller, or raise 'ulimit -s'",
         format_bytes((Bytes(result.private_bytes) * items).count()), items, device.info.name,
         format_bytes(device.stack_bytes));
  }
  if (kernel.local_bytes > device.info.local_memory_bytes) {
    fail(ErrorKind::budget,
         "the kernel needs {} of local memory, and {} has {}; make its local arrays smaller",
         format_bytes(kernel.local_bytes), device.info.name,
         format_bytes(device.info.local_memory_bytes));
  }
}

void count_concurrency(const DeviceLimits& device, const KernelLimits& kernel, Occupancy& result) {
  const std::int64_t units = device.info.compute_units;
  if (is_cpu(device)) {
    result.concurrent_items = units * result.work_group.area();
    result.concurrency_basis = "a CPU runs one work-group on each";
    result.running_groups = units;
    return;
  }
  const VendorRule rule = rule_for(device);
  const std::int64_t per_unit =
      rule.resident_per_unit * (rule.counts_threads ? kernel.preferred_multiple : 1);
  result.concurrent_items = units * per_unit;
  result.concurrency_basis = rule.basis;

  // Local memory can limit how many groups run, but the driver reserves private memory regardless.
  const std::int64_t sharing = device.units_sharing_local_memory;
  std::int64_t groups = std::max<std::int64_t>(1, sharing * per_unit / result.work_group.area());
  if (kernel.local_bytes > 0) {
    const std::uint64_t taken = rule.rounds_local_memory_to_power_of_two
                                    ? std::bit_ceil(kernel.local_bytes)
                                    : kernel.local_bytes;
    const auto room = std::max<std::int64_t>(
        1, static_cast<std::int64_t>(device.info.local_memory_bytes / taken));
    result.local_memory_limits_groups = room < groups;
    groups = std::min(groups, room);
  }
  result.running_groups = divide_up(units, sharing) * groups;
}

}  // namespace

Occupancy plan_occupancy(const DeviceLimits& device, const KernelLimits& kernel) {
  Occupancy result;
  estimate_private_memory(device, kernel, result);
  if (kernel.required_work_group) {
    use_required_group(device, kernel, result);
  } else {
    choose_group(device, kernel, result);
  }
  check_fit(device, kernel, result);
  count_concurrency(device, kernel, result);
  return result;
}

}  // namespace rasterproc
