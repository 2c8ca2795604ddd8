#pragma once

#include "device/device.hpp"
#include "job/opened_job.hpp"

namespace rasterproc {

/// Finds the intervals that one of the graph's kernels leaves to its inputs' own lowest and highest
/// values. Each takes a sweep over the whole raster, so that a window has the cells of a whole run.
void measure_intervals(OpenedJob& opened, std::size_t index, Device& device, JobContext& context);

}  // namespace rasterproc
