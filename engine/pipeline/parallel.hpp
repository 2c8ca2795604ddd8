// The few uses of TBB that other files need, without TBB's headers.
#pragma once

#include <cstddef>
#include <functional>

namespace rasterproc {

/// Calls `action` for 0 to `count - 1`, with the help of any idle threads. Unless one of the calls
/// throws, all are made, even if the pipeline round them is being cancelled.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& action);

/// Like for_each_in_parallel(), on up to `threads` threads, from outside any pipeline.
void for_each_in_arena(std::size_t count, int threads,
                       const std::function<void(std::size_t)>& action);

/// Runs `action`, which may be the caller's code, in isolation. If it waits in TBB, its thread
/// would otherwise take up another stage of the job, which might need a lock that it holds.
void isolated(const std::function<void()>& action);

}  // namespace rasterproc
