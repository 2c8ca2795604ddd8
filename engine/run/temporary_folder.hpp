#pragma once

#include <filesystem>

#include "core/job_context.hpp"

namespace rasterproc {

struct OpenedJob;

/// The job's own, or that of its first output, or the system's.
std::filesystem::path temporary_folder_of(const OpenedJob& opened);

/// Warns if the job's temporary data may not fit there, and throws if it hardly can.
void check_temporary_space(const OpenedJob& opened, JobContext& context);

}  // namespace rasterproc
