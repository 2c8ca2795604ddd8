// What is refused in a request, before any work. Each function throws an error that names the
// cause.
#pragma once

#include "run/opened_job.hpp"

namespace rasterproc {

/// Checks what can be told before anything is opened: the number of inputs, and the resources.
Job validated(Job job);

/// The job's window, or the whole raster. It must lie in the raster and within the engine's limits.
Rect window_of(const Job& job, Size raster);

/// Checks that the inputs and the outputs suit each other and the job.
void validate(const OpenedJob& opened);

}  // namespace rasterproc
