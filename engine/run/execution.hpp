#pragma once

#include "run/planned_job.hpp"

namespace rasterproc {

/// Computes every output and publishes them. `seconds.total` is left to the caller.
///
/// A device may have far less free than it claims, and lose more midway. When it runs out, what is
/// written is kept, the plan is shrunk, and the work goes on to the same bits.
Outcome execute(const OpenedJob& opened, PlannedJob& planned, Device& device, RunContext& context);

}  // namespace rasterproc
