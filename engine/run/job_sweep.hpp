#pragma once

#include "pipeline/pipeline.hpp"
#include "plan/device_plan.hpp"
#include "run/opened_job.hpp"

namespace rasterproc {

/// The sweep that takes the job's inputs through `plan` to `outputs`. The job must outlive it,
/// and have made its levels.
Sweep sweep_for(const OpenedJob& opened, const DevicePlan& plan, std::vector<SweepOutput> outputs);

/// Plans and runs one sweep, with no recovery, over the window that the outputs' sets of blocks
/// cover. `adjust` may give the sweep its hooks.
void sweep_window(const std::vector<SweepOutput>& outputs, const OpenedJob& opened,
                  const Target& target, Device& device, JobContext& context,
                  const std::function<void(Sweep&)>& adjust = {});

/// The same, over the job's own window. The sink has a band for each value of all the graph's
/// outputs.
void sweep_into(BlockSink& sink, const OpenedJob& opened, const Target& target, Device& device,
                JobContext& context);

}  // namespace rasterproc
