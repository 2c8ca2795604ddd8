#pragma once

#include "core/job_context.hpp"
#include "core/location.hpp"

namespace rasterproc {

struct OpenedJob;

/// The job's own, or that of its first output, or the system's.
Location temporary_folder_of(const OpenedJob& opened);

/// Warns if the job's temporary data may not fit there, and throws if it hardly can.
void check_temporary_space(const OpenedJob& opened, JobContext& context);

}  // namespace rasterproc
