#pragma once

#include <chrono>
#include <cstddef>
#include <functional>

namespace rasterproc {

/// How many threads wait for servers at once, whatever the number of cores.
constexpr int requests_in_flight = 16;

/// The delay between starts of threads that wait for servers. A small server drops connections that
/// come all at once, and the system waits a second before it tries one again.
constexpr std::chrono::milliseconds between_connections(4);

/// Calls `action` for 0 to `count - 1`, in rising order of starting, on up to `threads` threads of
/// its own. After a call has thrown no other starts, and the first to throw is thrown again.
void for_each_on_threads(std::size_t count, int threads,
                         const std::function<void(std::size_t)>& action);

}  // namespace rasterproc
