#pragma once

#include "device/device.hpp"
#include "job/opened_job.hpp"

namespace rasterproc {

/// Plans a job that is_per_file(), and if it `is_to_run` writes its outputs for each file in turn.
/// Small ones are written several at a time, since one of a few tiles cannot fill the pipeline.
///
/// The report has the plan of the largest file, with the outputs of all.
Report run_per_file(OpenedJob& opened, Device& device, RunContext& context, bool is_to_run);

}  // namespace rasterproc
