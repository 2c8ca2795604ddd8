// The usual job, whose outputs are written once.
#pragma once

#include "run/device_choice.hpp"

namespace rasterproc {

/// Runs all the job's phases and publishes its outputs. `seconds.total` is left to the caller.
Report run_one_delivery(const OpenedJob& opened, const DeviceChoice& devices, RunContext& context);

/// Writes the job itself, and not its cells, to the one output that is a job file.
Report write_job_file(const OpenedJob& opened, const DeviceChoice& devices, RunContext& context);

}  // namespace rasterproc
