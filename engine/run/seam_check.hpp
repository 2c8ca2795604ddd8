#pragma once

#include "job/opened_job.hpp"
#include "plan/device_plan.hpp"

namespace rasterproc {

/// Computes a sample from the middle of the job's window under two tilings, and throws a kernel
/// error if a cell differs. `plan` is the job's own.
void check_for_seams(const OpenedJob& opened, const DevicePlan& plan, Device& device,
                     JobContext& context);

}  // namespace rasterproc
