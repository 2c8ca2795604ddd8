#include "pipeline/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

namespace rasterproc {

void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& action) {
  tbb::task_group_context uncancelled(tbb::task_group_context::isolated);
  // Without isolation, a thread that waits here might take up another stage and wait for the
  // device.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::size_t{0}, count, action, tbb::simple_partitioner(), uncancelled);
  });
}

void for_each_in_arena(std::size_t count, int threads,
                       const std::function<void(std::size_t)>& action) {
  tbb::task_arena(std::min(threads, tbb::this_task_arena::max_concurrency())).execute([&] {
    for_each_in_parallel(count, action);
  });
}

void isolated(const std::function<void()>& action) { tbb::this_task_arena::isolate(action); }

}  // namespace rasterproc
