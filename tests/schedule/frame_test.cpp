#include "schedule/frame.hpp"

#include <gtest/gtest.h>

#include "core/rect.hpp"
#include "support/dice.hpp"

namespace rasterproc::test {
namespace {

TEST(Frame, CoversEveryCellThatAWorkItemReads) {
  Dice dice(3);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<PassShape> passes(static_cast<std::size_t>(dice.between(1, 3)));
    for (PassShape& pass : passes) {
      pass = {{dice.between(0, 40), dice.between(0, 40)},
              {dice.between(0, 9), dice.between(0, 9)},
              {dice.size(33)},
              dice.one_in(2)};
    }
    const Size largest = dice.size(200);
    const Frame frame = frame_for(passes, largest);
    const Size tile = dice.window(largest).size();
    for (const PassShape& pass : passes) {
      const Rect area = launch_area(pass, frame.origin, tile);
      const Rect wanted = grown(moved(whole(tile), frame.origin.x, frame.origin.y), pass.margin);
      ASSERT_EQ(intersection(area, wanted), wanted);
      ASSERT_EQ(intersection(grown(area, pass.halo), whole(frame.size)), grown(area, pass.halo));
      ASSERT_EQ(area.width % pass.occupancy.work_group.width +
                    area.height % pass.occupancy.work_group.height,
                0);
      ASSERT_TRUE(!pass.uses_global_id || area.x % pass.occupancy.work_group.width +
                                                  area.y % pass.occupancy.work_group.height ==
                                              0);
    }
  }
}

TEST(Frame, ACpuTakesATallWindowInPatchesIfTheyKeepItsCoresBusy) {
  PassShape pass{.halo = {100, 100}, .margin = {}, .occupancy = {{1, 1}}, .row_step = 16};
  pass.occupancy.running_groups = 2;
  EXPECT_EQ(pass.items_for({1024, 500}), (Size{8, 8}));
  EXPECT_EQ(pass.items_for({256, 8}), (Size{1, 8}));
  pass.halo = {100, 1};
  EXPECT_EQ(pass.items_for({1024, 500}), (Size{1, 500}));
}

}  // namespace
}  // namespace rasterproc::test
