#include "plan/limits.hpp"

#include <algorithm>

#include "device/driver/quirks.hpp"
#include "os/system.hpp"

namespace rasterproc {

Limits host_limits(const Resources& resources) {
  const int processors = os::available_processors();
  return {.device_memory_bytes = resources.device_memory_bytes,
          .host_memory_bytes = resources.host_memory_bytes,
          .available_host_bytes = os::available_memory_bytes(),
          .threads = std::min(resources.threads.value_or(processors), processors)};
}

Limits limits_for(const DeviceLimits& device, const Resources& resources) {
  Limits limits = host_limits(resources);
  limits.device = device;
  if (quirks_of(device.info).is_simulator) limits.threads = 1;
  limits.host_covers_device = device.info.shares_host_memory && !resources.device_memory_bytes;
  return limits;
}

}  // namespace rasterproc
