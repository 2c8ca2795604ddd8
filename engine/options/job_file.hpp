// A job as a file, "*.rasterproc". docs/reference/job-files.md has the format.
#pragma once

#include <string>

#include "rasterproc/job.hpp"

namespace rasterproc {

/// Whether a path is named as a job file, and is not a raster that merely has such a name.
bool is_job_file(const std::string& path);

/// Whether the output is to hold the job, and not its cells.
bool is_job_file(const Output& output);

/// See read_job_file().
Job job_in_file(const std::string& path);

/// The JSON for a file at `path` that holds a job of one chain. Throws a usage error if the job has
/// something that a file cannot hold.
std::string job_file_text(const Job& job, const std::string& path);

}  // namespace rasterproc
