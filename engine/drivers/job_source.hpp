#pragma once

#include <memory>

#include "job/opened_job.hpp"
#include "run/run_context.hpp"

namespace rasterproc {

/// A job file as an input: the cells that its job would write, computed block by block on the
/// context's device.
std::unique_ptr<BlockSource> job_source(std::shared_ptr<const OpenedJob> opened,
                                        const FileRequest& request, RunContext& context);

}  // namespace rasterproc
