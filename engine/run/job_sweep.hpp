#pragma once

#include "pipeline/pipeline.hpp"
#include "plan/device_plan.hpp"
#include "run/opened_job.hpp"

namespace rasterproc {

/// The sweep that takes the job's inputs through `plan` to `outputs`. The job must outlive it.
Sweep sweep_for(const OpenedJob& opened, const DevicePlan& plan, std::vector<SweepOutput> outputs);

/// Plans and runs one sweep over the job's window, whose results go to no output of the user's. The
/// sink has a band for each value of all the graph's outputs.
void sweep_into(BlockSink& sink, const OpenedJob& opened, const Target& target, Device& device,
                JobContext& context);

}  // namespace rasterproc
