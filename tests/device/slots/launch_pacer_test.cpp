#include "device/slots/launch_pacer.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "support/machines.hpp"

namespace rasterproc::test {
namespace {

/// Runs a pacer over tiles on a device of which each cell of work takes `seconds_per_cell`.
struct PacedRun {
  /// Only the cells in `costly` are work, and they are of that `kind`.
  PacedRun(double seconds_per_cell, const Rect& costly = {0, 0, 9999, 9999}, std::size_t kind = 0) {
    const Size tile{2048, 512};
    const auto work_in = [&](const Rect& area) {
      LaunchPacer::Work work{};
      work.at(kind) = intersection(area, costly).area();
      work.at(1 - kind) = area.area() - work.at(kind);
      return work;
    };
    DeviceLimits device = gpu_with(Vendor::other, 4, 256);
    device.info.may_have_watchdog = true;
    LaunchPacer pacer(device.info, {{}, {}, plan_occupancy(device, {256, 32})});
    for (std::int64_t y = 0; y < 8 * tile.height; y += tile.height) {
      launches = 0;
      for (std::vector remaining{moved(whole(tile), 0, y)}; !remaining.empty(); ++launches) {
        const Rect area = pacer.next(remaining, work_in);
        EXPECT_EQ(area.x % 32 + area.y % 8 + area.width % 32 + area.height % 8, 0);
        const double seconds =
            1e-5 + seconds_per_cell * static_cast<double>(work_in(area).at(kind));
        pacer.record(work_in(area), seconds);
        longest = std::max(longest, seconds);
        cells += area.area();
      }
    }
    EXPECT_EQ(cells, 8 * tile.area());
  }

  std::int64_t cells = 0;
  int launches = 0;  ///< For the last tile.
  double longest = 0;
};

TEST(LaunchPacer, GrowsToWholeTilesForAFastKernel) { EXPECT_EQ(PacedRun(1e-9).launches, 1); }

TEST(LaunchPacer, KeepsASlowKernelToATenthOfASecond) {
  for (const double seconds_per_cell : {1e-6, 5e-5}) {
    const PacedRun run(seconds_per_cell);
    EXPECT_LT(run.longest, 0.11);
    EXPECT_LT(run.launches, 2.2 * seconds_per_cell * 2048 * 512 / 0.1);
  }
}

TEST(LaunchPacer, KeepsLaunchesShortWhenCostlyCellsFollowCheapOnes) {
  EXPECT_LT(PacedRun(1e-5, {700, 2000, 9999, 9999}, 0).longest, 0.11);
  EXPECT_LT(PacedRun(1e-5, {700, 2000, 9999, 9999}, 1).longest, 0.11);
}

}  // namespace
}  // namespace rasterproc::test
