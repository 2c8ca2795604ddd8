#pragma once

#include "budget/limits.hpp"

namespace rasterproc {

/// Chooses a kernel's work-group, and works out how many work-items then run and hold private
/// memory at once: the whole device's, not one group's.
///
/// The group does not depend on the tile, because some drivers compile a kernel again for each
/// size. Throws a budget error if the kernel cannot run on the device at all.
Occupancy plan_occupancy(const DeviceLimits& device, const KernelLimits& kernel);

}  // namespace rasterproc
