#pragma once

#include "budget/limits.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// What the host offers a job just now.
Limits host_limits(const Resources& resources);

/// The same with a device.
Limits limits_for(const DeviceLimits& device, const Resources& resources);

}  // namespace rasterproc
