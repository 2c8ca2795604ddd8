#pragma once

#include <vector>

#include "budget/limits.hpp"
#include "device/driver/opencl.hpp"

namespace rasterproc {

struct FoundDevice {
  cl::Device handle;
  DeviceLimits limits;
};

/// Queries every device, in the order of list_devices(). A platform that fails is skipped.
std::vector<FoundDevice> find_devices();

}  // namespace rasterproc
