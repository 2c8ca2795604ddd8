#include "core/threads.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <vector>

namespace rasterproc {

void for_each_on_threads(std::size_t count, int threads,
                         const std::function<void(std::size_t)>& action) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (std::size_t i = next++; i < count && !has_failed; i = next++) action(i);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(count, static_cast<std::size_t>(threads)))
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (const std::future<void>& helper : helpers) helper.wait();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace rasterproc
