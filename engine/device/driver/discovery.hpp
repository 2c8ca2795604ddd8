#pragma once

#include <vector>

#include "budget/limits.hpp"
#include "device/driver/opencl.hpp"

namespace rasterproc {

struct FoundDevice {
  cl::Device handle;
  DeviceLimits limits;
};

/// In the order of list_devices(). A platform that does not answer is passed over.
std::vector<FoundDevice> find_devices();

}  // namespace rasterproc
