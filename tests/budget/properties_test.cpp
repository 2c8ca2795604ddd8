// The budgeter against thousands of random devices and workloads.

#include <algorithm>
#include <numeric>

#include "budget/planner.hpp"
#include "budget/work_group.hpp"
#include "core/pixel_type.hpp"
#include "schedule/frame.hpp"
#include "support/dice.hpp"
#include "support/expect.hpp"
#include "support/machines.hpp"

namespace rasterproc::test {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr int trials = 1'000;  // a trial takes twenty times as long under the sanitizer
#else
constexpr int trials = 10'000;
#endif

std::uint64_t bytes_between(Dice& dice, double least, double most) {
  return static_cast<std::uint64_t>(dice.spread(least, most));
}

DeviceLimits random_device(Dice& dice) {
  DeviceLimits device = dice.one_in(5) ? small_cpu() : h100();
  DeviceInfo& info = device.info;
  if (info.type == DeviceType::gpu) device.vendor = static_cast<Vendor>(dice.between(0, 4));
  device.compute_capability = static_cast<int>(dice.between(20, 125));
  device.address_bits = dice.one_in(4) ? 32 : 64;
  info.shares_host_memory = info.shares_host_memory || dice.one_in(4);
  info.memory_bytes = bytes_between(dice, 1e6, 2e11);
  info.largest_allocation_bytes = info.memory_bytes / bytes_between(dice, 1, 64);
  info.largest_image = {dice.spread(100, 65536), dice.spread(100, 65536)};
  info.compute_units = dice.spread(1, 200);
  info.largest_work_group = dice.spread(1, 4096);
  device.largest_group_sides = {dice.spread(1, 4096), dice.spread(1, 4096)};
  return device;
}

KernelLimits random_kernel(Dice& dice) {
  return {.largest_work_group = dice.spread(1, 4096),
          .preferred_multiple = dice.one_in(9) ? dice.between(1, 99) : 1 << dice.between(0, 6),
          .array_bytes = dice.one_in(3) ? bytes_between(dice, 1, 1e5) : 0};
}

FileLoad random_file(Dice& dice, Size raster) {
  Size block{16 << dice.between(0, 6), 16 << dice.between(0, 6)};
  if (dice.one_in(4)) block = {dice.between(1, 700), dice.between(1, 700)};
  if (dice.one_in(4)) block = {raster.width, dice.spread(1, 64)};
  const std::uint64_t bytes = static_cast<std::uint64_t>(block.area()) << dice.between(0, 3);
  return {block, bytes, bytes, dice.one_in(4) ? 1 : 64};
}

struct RandomCase {
  explicit RandomCase(Dice& dice) : limits(host_with(random_device(dice))) {
    limits.available_host_bytes = bytes_between(dice, 1e7, 1e12);
    limits.threads = static_cast<int>(dice.spread(1, 128));
    if (dice.one_in(3)) limits.device_memory_bytes = bytes_between(dice, 1e4, 1e10);
    if (dice.one_in(3)) limits.host_memory_bytes = bytes_between(dice, 1e6, 1e10);

    work.raster = {dice.spread(1, 2e6), dice.spread(1, 2e6)};
    work.window = dice.one_in(4) ? dice.window(work.raster) : whole(work.raster);
    work.input_planes = dice.between(1, 3);
    for (std::int64_t i = 0; i < work.input_planes; ++i)
      work.sources.push_back(random_file(dice, work.raster));
    for (std::int64_t i = dice.one_in(4) ? 2 : 1; i > 0; --i) {
      FileLoad& sink = work.sinks.emplace_back(random_file(dice, work.window.size()));
      sink.overviews = dice.one_in(4) ? static_cast<int>(dice.between(1, 8)) : 0;
    }
    if (dice.one_in(4))
      work.tables = {{bytes_between(dice, 4, 1e5),
                      dice.one_in(2) ? Table::Shape::per_row : Table::Shape::fixed}};
    work.intermediate_planes = dice.between(0, 2);
    work.output_planes = dice.between(1, 3);
    work.storage = dice.one_in(2) ? Storage::image : Storage::buffer;
    if (work.storage == Storage::buffer && dice.one_in(3)) work.precision = Precision::float64;
    const Halo halo{dice.spread(1, 2000) - 1, dice.spread(1, 2000) - 1};
    work.passes = {{halo, {}, plan_occupancy(limits.device, random_kernel(dice)), dice.one_in(4)}};
  }

  Limits limits;
  Workload work;
};

/// Checks a budget against every limit, in floating point and without the budgeter's own code.
void expect_within_limits(const RandomCase& given, const Budget& budget) {
  const auto& [limits, work] = given;
  const DeviceInfo& device = limits.device.info;
  const auto real = [](auto number) { return static_cast<double>(number); };
  const Size tile = budget.layout.tile;
  const Size frame = frame_for(work.passes, tile).size;
  const Bill& bill = budget.bill;
  const double plane = real(frame.area()) * real(size_of(work.precision));
  const bool is_staged = !device.shares_host_memory || work.storage == Storage::image;
  const double staging =
      is_staged ? plane * real(std::max(work.input_planes, work.output_planes)) : 0;
  const double slot = plane * real(work.input_planes + work.output_planes) + staging;
  const Occupancy& occupancy = work.passes[0].occupancy;
  const double private_memory =
      std::max(0.0, real(occupancy.private_bytes) - 1024) * real(occupancy.concurrent_items);

  const std::vector<std::tuple<const char*, double, double>> at_most{
      {"halo across", real(tile.width + 2 * work.halo().x), real(frame.width)},
      {"halo down", real(tile.height + 2 * work.halo().y), real(frame.height)},
      {"image width", work.storage == Storage::image ? real(frame.width) : 0,
       real(device.largest_image.width)},
      {"image height", work.storage == Storage::image ? real(frame.height) : 0,
       real(device.largest_image.height)},
      {"allocation", plane, real(device.largest_allocation_bytes)},
      {"addresses", plane, std::ldexp(1, limits.device.address_bits)},
      {"indices", real(frame.area()), 0x1p31},
      {"slots", tile == work.window.size() ? 1 : 2, budget.layout.slots},
      {"bill", slot * budget.layout.slots + plane * real(work.intermediate_planes) + private_memory,
       real(bill.device_total)},
      {"device", real(bill.device_total), real(device.memory_bytes)},
      {"device flag", real(bill.device_total),
       real(limits.device_memory_bytes.value_or(bill.device_total))},
      {"host bill",
       staging * budget.layout.slots +
           real(work.sinks[0].block_bytes + work.sources[0].block_bytes),
       real(bill.host_total)},
      {"host flag", real(bill.host_total),
       real(limits.host_memory_bytes.value_or(bill.host_total))},
      {"host",
       real(bill.host_total) +
           (device.shares_host_memory ? real(bill.device_total - bill.staging) : 0),
       real(limits.available_host_bytes)}};
  for (const auto& [what, used, allowed] : at_most) EXPECT_LE(used, allowed) << what;
}

/// Whether a random layout fits, including layouts that the planner never considers.
bool some_layout_fits(const RandomCase& given, Dice& dice) {
  const auto& [limits, work] = given;
  for (int attempt = 0; attempt < 40; ++attempt) {
    const auto side = [&](std::int64_t window, std::int64_t block) {
      const std::int64_t wish = dice.one_in(3) ? block : dice.spread(1, 2000);
      return std::min(attempt == 0 ? 1 : wish, window);
    };
    const Size tile{side(work.window.width, work.sinks[0].block.width),
                    side(work.window.height, work.sinks[0].block.height)};
    std::int64_t panel_width = tile.width;
    for (const FileLoad& sink : work.sinks) panel_width = std::lcm(panel_width, sink.block.width);
    const std::int64_t panel = panel_width / tile.width;
    if (!first_excess(limits, work, {tile, panel, 2, 1})) return true;
  }
  return false;
}

TEST(BudgetProperties, NoPlanBreaksALimitAndNoneIsRefusedWhileATileWouldFit) {
  Dice dice(5);
  int refusals = 0;
  for (int trial = 0; trial < trials && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const RandomCase given(dice);
    try {
      expect_within_limits(given, plan_budget(given.limits, given.work));
    } catch (const Error& error) {
      ++refusals;
      EXPECT_EQ(error.kind(), ErrorKind::budget);
      EXPECT_FALSE(some_layout_fits(given, dice)) << error.what();
    }
  }
  EXPECT_GT(refusals, trials / 10);
  EXPECT_LT(refusals, trials / 2);
}

TEST(BudgetProperties, NoWorkGroupBreaksALimit) {
  Dice dice(6);
  for (int trial = 0; trial < trials; ++trial) {
    const DeviceLimits device = random_device(dice);
    const KernelLimits kernel = random_kernel(dice);
    const Size group = plan_occupancy(device, kernel).work_group;
    const std::int64_t most = std::min(device.info.largest_work_group, kernel.largest_work_group);
    ASSERT_TRUE(group.area() >= 1 && group.area() <= most) << trial;
    ASSERT_EQ(intersection(whole(group), whole(device.largest_group_sides)), whole(group)) << trial;
    const bool lanes_fit =
        kernel.preferred_multiple <= std::min(most, device.largest_group_sides.width);
    if (device.info.type == DeviceType::cpu) {
      ASSERT_LE(*kernel.array_bytes * static_cast<std::uint64_t>(group.area()),
                device.stack_bytes / 2)
          << trial;
    } else if (lanes_fit) {
      ASSERT_EQ(group.width % kernel.preferred_multiple, 0) << trial;
    }
  }
}

}  // namespace
}  // namespace rasterproc::test
