#pragma once

#include "plan/device_plan.hpp"
#include "rasterproc/engine.hpp"

namespace rasterproc {

/// Computes every output and publishes them. `seconds.total` is left to the caller.
///
/// A device may have far less free than it claims, and lose more midway. When it runs out, what is
/// written is kept, the blueprint is planned smaller, and the work goes on to the same bits.
Outcome execute(const OpenedJob& task, DevicePlan& blueprint, Device& device,
                const Callbacks& callbacks);

}  // namespace rasterproc
