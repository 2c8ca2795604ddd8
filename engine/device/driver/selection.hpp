#pragma once

#include <string_view>
#include <vector>

#include "rasterproc/device.hpp"

namespace rasterproc {

/// The best usable device that `wanted` describes: see Engine. Throws if there is none.
const DeviceInfo& select_device(const std::vector<DeviceInfo>& devices, std::string_view wanted);

}  // namespace rasterproc
