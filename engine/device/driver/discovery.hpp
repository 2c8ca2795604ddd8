// Lists the OpenCL devices, and chooses one.
#pragma once

#include <string_view>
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

/// The best usable device that `wanted` describes: see Engine. Throws if there is none.
const DeviceInfo& select_device(const std::vector<DeviceInfo>& devices, std::string_view wanted);

/// Queries every device, and returns the one that select_device() chooses.
FoundDevice find_device(std::string_view wanted);

}  // namespace rasterproc
