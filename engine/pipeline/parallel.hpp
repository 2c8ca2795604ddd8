#pragma once

#include <cstddef>
#include <functional>

namespace rasterproc {

/// Calls `action` for 0 to `count - 1`, with the help of any idle threads. Unless one of the calls
/// throws, all are made, even if the pipeline round them is being cancelled.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& action);

}  // namespace rasterproc
