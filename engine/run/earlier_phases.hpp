// What a job does before it sweeps its outputs: it measures intervals, and runs its operations on
// the whole raster.
#pragma once

#include "job/opened_job.hpp"

namespace rasterproc {

/// Does whatever of that is not yet done. If it fails, nothing is left on the disk but what the
/// job's `stored` may be told to keep.
void run_earlier_phases(OpenedJob& opened, Device& device, JobContext& context);

}  // namespace rasterproc
