#include "budget/planner.hpp"
#include "core/rect.hpp"
#include "schedule/frame.hpp"
#include "support/expect.hpp"
#include "support/machines.hpp"

namespace rasterproc::test {
namespace {

class Budgeter : public testing::Test {
 protected:
  Budget plan(std::optional<Size> tile = {}) { return plan_budget(limits, work, tile); }

  Limits limits = host_with(h100());
  Workload work = slope_workload({16384, 16384});
};

TEST_F(Budgeter, TakesAModestAlignedTileWhenThereIsRoom) {
  const Budget budget = plan();
  EXPECT_EQ(budget.limited_by, "speed");
  EXPECT_EQ(budget.layout.tile.width % 512, 0);
  EXPECT_EQ(budget.layout.tile.height % 512, 0);
  EXPECT_GE(budget.layout.slots, 3);
  EXPECT_GE(budget.layout.panel_columns * budget.layout.tile.width, 16384);
  EXPECT_LT(budget.bill.device_total, 256 * mib);
}

TEST_F(Budgeter, BillsEveryPlaneWithHaloAndPaddingInEverySlot) {
  const Budget budget = plan(Size{1000, 500});
  // 1000 x 500 rounds up to groups of 32 x 8, gains the halo, and then a pitch of 16 cells.
  const std::uint64_t frames =
      std::uint64_t{1040} * 506 * 4 * static_cast<std::uint64_t>(budget.layout.slots);
  EXPECT_EQ(budget.limited_by, "tile_option");
  EXPECT_EQ(budget.bill.planes, 2 * frames);
  EXPECT_EQ(budget.bill.staging, frames);
  EXPECT_EQ(budget.bill.device_total, 3 * frames + budget.bill.tables + budget.bill.rounding);
}

TEST_F(Budgeter, NeedsNoStagingWhereTheHostSharesBuffers) {
  limits.device = small_cpu();
  work.storage = Storage::buffer;
  EXPECT_EQ(plan().bill.staging, 0U);
}

TEST_F(Budgeter, BillsPrivateMemoryForTheWholeDevice) {
  // The totals are what an H100 was measured to reserve.
  for (const auto& [each_kib, total_mib] :
       {std::pair(1U, 0U), {4, 792}, {16, 3960}, {64, 16'632}}) {
    work.passes[0].occupancy.private_bytes = each_kib * kib;
    EXPECT_EQ(plan().bill.private_memory, total_mib * mib);
  }
  limits.device.vendor = Vendor::other;
  EXPECT_EQ(plan().bill.private_memory, 64 * kib * 132 * 2048);
  limits.device_memory_bytes = gib;
  EXPECT_FAILS(budget, "or shrink the kernel's private arrays", plan());
}

TEST_F(Budgeter, BillsNvidiasAllocationRounding) {
  // Measured: an image of 16400 x 514 takes 42 MiB, and a buffer of that size 34. Tables share a
  // page.
  const Budget budget = plan(Size{16384, 512});
  EXPECT_EQ(budget.bill.device_total,
            ((2 * 42 + 34) * static_cast<std::uint64_t>(budget.layout.slots) + 2) * mib);
}

TEST_F(Budgeter, PlansWithinTheFreeMemoryThatTheDriverReports) {
  limits.device.free_bytes = 40 * mib;
  EXPECT_LE(plan().bill.device_total, 35 * mib);
}

TEST_F(Budgeter, NamesTheLimitThatBinds) {
  const auto binding = [this](auto change) {
    Limits changed = limits;
    change(changed);
    return plan_budget(changed, work).limited_by;
  };
  EXPECT_EQ(binding([](Limits& l) { l.device.info.largest_image.width = 600; }), "image_width");
  EXPECT_EQ(binding([](Limits& l) { l.device.info.largest_image.height = 300; }), "image_height");
  EXPECT_EQ(binding([](Limits& l) { l.device.info.largest_allocation_bytes = mib; }),
            "largest_allocation");
  EXPECT_EQ(binding([](Limits& l) { l.device.info.memory_bytes = 32 * mib; }), "device_memory");
  EXPECT_EQ(binding([](Limits& l) { l.device_memory_bytes = 8 * mib; }), "device_memory");
  EXPECT_EQ(binding([](Limits& l) { l.host_memory_bytes = 48 * mib; }), "host_memory");
  EXPECT_EQ(binding([](Limits& l) { l.available_host_bytes = 100 * mib; }), "host_memory");
  work = slope_workload({300, 200});
  EXPECT_EQ(plan().limited_by, "raster");
}

TEST_F(Budgeter, CountsHostAndDeviceTogetherWhereMemoryIsShared) {
  limits.device = small_cpu();
  limits.available_host_bytes = 96 * mib;
  limits.host_memory_bytes = gib;
  work.storage = Storage::buffer;
  const Bill bill = plan().bill;
  EXPECT_LE(bill.device_total + bill.host_total, 96 * mib);
  EXPECT_FAILS(budget, "of the memory that host and device share", plan(Size{2048, 2048}));
}

TEST_F(Budgeter, GrowsTheTileWithTheHalo) {
  work.passes[0].halo = {500, 500};
  const Size tile = plan().layout.tile;
  EXPECT_LT(frame_for(work.passes, tile).size.area(), tile.area() * 7 / 4);
}

TEST_F(Budgeter, SweepsAVeryWideRasterInPanels) {
  work = slope_workload({1'000'000, 1'000'000});
  limits.host_memory_bytes = 512 * mib;
  const Budget budget = plan();
  const std::int64_t panel = budget.layout.panel_columns * budget.layout.tile.width;
  EXPECT_LE(budget.bill.host_total, 512 * mib);
  EXPECT_GT(panel, 30'000);
  EXPECT_EQ(panel % 512, 0);
}

TEST_F(Budgeter, HoldsNoMoreForALargerRasterUnlessGivenTheMemory) {
  const auto held = [this](Size raster) {
    return plan_budget(limits, slope_workload(raster)).bill.host_total;
  };
  EXPECT_LE(held({500'000, 500'000}), held({16'384, 16'384}) * 11 / 10);
  limits.host_memory_bytes = 16 * gib;
  EXPECT_GT(held({500'000, 500'000}), gib);
}

TEST_F(Budgeter, UsesARequestedTileClippedToTheRaster) {
  EXPECT_EQ(plan(Size{37, 5}).layout.tile, (Size{37, 5}));
  EXPECT_EQ(plan(Size{99'999, 3}).layout.tile, (Size{16384, 3}));
}

TEST_F(Budgeter, ErrorsStateTheNeedAndTheLimit) {
  work = slope_workload({100'000, 100'000});
  EXPECT_FAILS(budget, "an image 40016 cells wide, and the device's limit is 32768",
               plan(Size{40'000, 8}));
  EXPECT_FAILS(budget, "cells high", plan(Size{32, 40'000}));
  work.storage = Storage::buffer;
  EXPECT_FAILS(budget, "in one piece", plan(Size{100'000, 100'000}));
  EXPECT_FAILS(budget, "a kernel can address 2147483647; choose a smaller `--tile`",
               plan(Size{50'000, 50'000}));
  limits.host_memory_bytes = mib;
  EXPECT_FAILS(budget, "of host memory", plan());
  limits.device_memory_bytes = 64 * kib;
  work.passes[0].halo = {100, 100};
  work.reach_parameter = "the parameter 'radius'";
  EXPECT_FAILS(budget, "allow more memory, or lower the parameter 'radius'", plan());
  EXPECT_FAILS(budget, "no tile fits: with a halo of 100 x 100", plan());
  EXPECT_FAILS(budget, "(`--device-memory`, or the device's own) is 64 KiB", plan());
}

}  // namespace
}  // namespace rasterproc::test
