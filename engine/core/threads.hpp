#pragma once

#include <cstddef>
#include <functional>

namespace rasterproc {

/// Calls `action` for 0 to `count - 1`, in rising order of starting, on up to `threads` threads of
/// its own. After a call has thrown no other starts, and the first to throw is thrown again.
void for_each_on_threads(std::size_t count, int threads,
                         const std::function<void(std::size_t)>& action);

}  // namespace rasterproc
