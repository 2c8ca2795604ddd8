#include "budget/work_group.hpp"
#include "support/expect.hpp"
#include "support/machines.hpp"

namespace rasterproc::test {
namespace {

std::pair<Size, std::string> group_for(const DeviceLimits& device, const KernelLimits& kernel) {
  const Occupancy occupancy = plan_occupancy(device, kernel);
  return {occupancy.work_group, occupancy.work_group_limited_by};
}

using Group = std::pair<Size, std::string>;

TEST(Occupancy, CountsAllResidentWorkItemsOnAnH100) {
  const Occupancy occupancy = plan_occupancy(
      h100(),
      {.largest_work_group = 256, .preferred_multiple = 32, .reported_private_bytes = 4 * kib});
  EXPECT_EQ(occupancy.work_group, (Size{32, 8}));
  EXPECT_EQ(occupancy.concurrent_items, 132 * 2048);
  EXPECT_EQ(occupancy.running_groups, 1056);
  EXPECT_EQ(occupancy.private_source, "driver");
}

TEST(Occupancy, FollowsNvidiasComputeCapability) {
  DeviceLimits device = gpu_with(Vendor::nvidia, 1, 1024);
  for (const auto& [capability, items] : {std::pair(61, 2048),
                                          {75, 1024},
                                          {80, 2048},
                                          {86, 1536},
                                          {89, 1536},
                                          {120, 1536},
                                          {0, 2048}}) {
    device.compute_capability = capability;
    EXPECT_EQ(plan_occupancy(device, {256, 32}).concurrent_items, items) << capability;
  }
  EXPECT_EQ(plan_occupancy(gpu_with(Vendor::other, 8, 256), {256, 32}).concurrent_items, 8 * 2048);
}

TEST(Occupancy, RegistersLimitTheWorkGroupOnAMaliT628) {
  const DeviceLimits mali = gpu_with(Vendor::mali_midgard, 4, 256);
  EXPECT_EQ(group_for(mali, {64, 4}), (Group{{32, 2}, "registers"}));
  EXPECT_EQ(plan_occupancy(mali, {64, 4}).concurrent_items, 4 * 256);
  EXPECT_EQ(plan_occupancy(mali, {64, 4}).running_groups, 16);
}

TEST(Occupancy, RegistersOrTheDeviceLimitTheWorkGroupOnAnRv710) {
  const DeviceLimits rv710 = gpu_with(Vendor::amd, 2, 128);
  EXPECT_EQ(group_for(rv710, {32, 32}), (Group{{32, 1}, "registers"}));
  EXPECT_EQ(group_for(rv710, {128, 32}), (Group{{32, 4}, "device"}));
}

TEST(Occupancy, LocalMemoryLimitsAnHd520ToTwelveGroups) {
  DeviceLimits hd520 = gpu_with(Vendor::intel, 24, 256);
  hd520.threads_per_unit = 7;
  hd520.units_sharing_local_memory = 8;
  hd520.info.local_memory_bytes = 64 * kib;
  KernelLimits kernel{.largest_work_group = 256,
                      .preferred_multiple = 16,
                      .required_work_group = Size{14, 8},
                      .reported_private_bytes = 4096};
  EXPECT_EQ(plan_occupancy(hd520, kernel).running_groups, 24);
  kernel.local_bytes = 12'064;
  const Occupancy occupancy = plan_occupancy(hd520, kernel);
  EXPECT_EQ(occupancy.running_groups, 12);
  EXPECT_TRUE(occupancy.local_memory_limits_groups);
  // The driver's figure is for a hardware thread, and it reserves for those that do not run too.
  EXPECT_EQ(occupancy.private_bytes * static_cast<std::uint64_t>(occupancy.concurrent_items),
            4096U * 24 * 7);
  kernel.local_bytes = 65 * kib;
  EXPECT_FAILS(budget, "needs 65 KiB of local memory", plan_occupancy(hd520, kernel));
}

TEST(Occupancy, TakesPrivateMemoryFromTheMostReliableSource) {
  const auto source_and_bytes = [](const DeviceLimits& device, const KernelLimits& kernel) {
    const Occupancy occupancy = plan_occupancy(device, kernel);
    return occupancy.private_source + " " + std::to_string(occupancy.private_bytes);
  };
  EXPECT_EQ(source_and_bytes(h100(), {.reported_private_bytes = 0, .array_bytes = 36}), "driver 0");
  EXPECT_EQ(source_and_bytes(gpu_with(Vendor::other, 8, 256),
                             {.reported_private_bytes = 0, .array_bytes = 36}),
            "source 36");
  EXPECT_EQ(source_and_bytes(h100(), {.reported_private_bytes = 80, .declared_private_bytes = 50}),
            "driver 80");
  EXPECT_EQ(source_and_bytes(small_cpu(), {.array_bytes = 36, .declared_private_bytes = 50}),
            "header 50");
  EXPECT_EQ(source_and_bytes(small_cpu(), {}), "unknown 0");
}

TEST(WorkGroup, HonoursARequiredSizeAndIfPossibleAHint) {
  EXPECT_EQ(group_for(h100(), {256, 32, Size{12, 5}}), (Group{{12, 5}, "required"}));
  EXPECT_FAILS(budget, "requires a work-group of 32 x 32",
               group_for(h100(), {256, 32, Size{32, 32}}));
  EXPECT_EQ(group_for(h100(), {256, 32, {}, Size{16, 16}}), (Group{{16, 16}, "hint"}));
  EXPECT_EQ(group_for(h100(), {256, 32, {}, Size{32, 32}}), (Group{{32, 8}, "speed"}));
}

TEST(WorkGroup, FitsOnACpusStack) {
  const auto with_arrays = [](std::optional<std::uint64_t> bytes,
                              std::optional<Size> required = {}) {
    return group_for(small_cpu(), {.largest_work_group = 4096,
                                   .preferred_multiple = 8,
                                   .required_work_group = required,
                                   .array_bytes = bytes});
  };
  EXPECT_EQ(with_arrays(0), (Group{{128, 8}, "speed"}));
  EXPECT_EQ(with_arrays(64 * kib), (Group{{16, 1}, "stack"}));
  EXPECT_EQ(with_arrays(std::nullopt), (Group{{1, 1}, "stack"}));
  EXPECT_FAILS(budget, "has a stack of 8 MiB", with_arrays(9 * mib));
  EXPECT_FAILS(budget, "16 MiB of private memory for a work-group of 256",
               with_arrays(64 * kib, Size{16, 16}));
}

}  // namespace
}  // namespace rasterproc::test
