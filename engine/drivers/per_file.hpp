// A job that is_per_file(): one delivery for each file of its set or each group, after one run of
// the earlier phases. A report has the plan of the largest file, with the outputs of all.
#pragma once

#include "run/device_choice.hpp"

namespace rasterproc {

Plan plan_per_file(const OpenedJob& opened, Device& device, JobContext& context);

/// Small files are written several at a time, since one of a few tiles cannot fill the pipeline.
Report run_per_file(const OpenedJob& opened, const DeviceChoice& devices, RunContext& context);

}  // namespace rasterproc
