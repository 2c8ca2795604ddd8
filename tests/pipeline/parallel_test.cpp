#include "pipeline/parallel.hpp"

#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace rasterproc::test {
namespace {

TEST(TaskIsolation, CallerCodeThatWaitsInTbbStealsNoJobTasks) {
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 8);
  tbb::task_arena(8).execute([] {
    std::atomic<int> nested = 0;
    tbb::parallel_for(
        0, 200,
        [&](int) {
          thread_local bool is_inside = false;
          nested += std::exchange(is_inside, true) ? 1 : 0;
          isolated([] {
            tbb::parallel_for(0, 8, [](int i) {
              std::this_thread::sleep_for(std::chrono::microseconds(50 * i));
            });
          });
          is_inside = false;
        },
        tbb::simple_partitioner());
    EXPECT_EQ(nested, 0);
  });
}

}  // namespace
}  // namespace rasterproc::test
