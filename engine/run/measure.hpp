#pragma once

#include "device/device.hpp"
#include "run/opened_job.hpp"

namespace rasterproc {

/// Finds the intervals that the job's kernels leave to their inputs' own lowest and highest values.
/// Each takes a sweep over the whole raster, so that a window has the cells of a whole run.
void measure_intervals(OpenedJob& opened, Device& device, JobContext& context);

}  // namespace rasterproc
