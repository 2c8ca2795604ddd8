#pragma once

#include "budget/limits.hpp"

namespace rasterproc {

/// The work-group for a kernel. It does not depend on the tile, because some drivers compile a
/// kernel again for each size. Throws a budget error if the kernel cannot run on the device at all.
Size choose_work_group(const DeviceLimits& device, const KernelLimits& kernel);

/// How many work-items hold private memory at once: the whole device's, not one group's.
std::int64_t concurrent_work_items(const DeviceLimits& device, Size work_group);

}  // namespace rasterproc
