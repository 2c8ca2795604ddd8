#include <algorithm>
#include <thread>

#include "os/system.hpp"
#include "rasterproc/process.hpp"

namespace rasterproc {

void limit_cpu_device_threads(std::optional<int> threads) {
  const int count =
      std::min(threads.value_or(os::available_processors()), os::available_processors());
  if (count >= static_cast<int>(std::thread::hardware_concurrency())) return;
  // PoCL reads the first variable before its version 4, and the second since.
  for (const char* variable : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"}) {
    if (threads || os::variable(variable).empty())
      os::set_variable(variable, std::to_string(std::max(count, 1)));
  }
}

}  // namespace rasterproc
