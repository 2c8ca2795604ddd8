#pragma once

#include "pipeline/pipeline.hpp"
#include "plan/device_plan.hpp"
#include "run/opened_job.hpp"

namespace rasterproc {

/// The sweep that takes the job's inputs through `plan` to `outputs`. The job must outlive it.
Sweep sweep_for(const OpenedJob& opened, const DevicePlan& plan, std::vector<SweepOutput> outputs);

}  // namespace rasterproc
