#pragma once

#include <memory>
#include <string>

#include "io/read/file_source.hpp"
#include "run/run_context.hpp"

namespace rasterproc {

/// A job file as an input: the cells that it would write, computed block by block on the context's
/// device. It takes as much memory as the `outer` job's ceilings allow: see sharing_with_job_files.
/// `nesting` counts the job files within which it stands, itself included.
std::unique_ptr<BlockSource> job_source(const std::string& path, const FileRequest& request,
                                        const Resources& outer, RunContext& context, int nesting);

/// The job, with half of each ceiling if the other half is for inputs that are job files.
Job sharing_with_job_files(Job job);

}  // namespace rasterproc
