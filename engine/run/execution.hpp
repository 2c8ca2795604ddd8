#pragma once

#include "run/planned_job.hpp"

namespace rasterproc {

/// Computes every output and publishes them. `seconds.total` is left to the caller.
///
/// A device may have far less free than it claims, and lose more midway. When it runs out, what is
/// written is kept, the plan is shrunk, and the work goes on to the same bits.
Outcome execute(const OpenedJob& opened, PlannedJob& planned, Device& device, RunContext& context);

/// Plans the job, and throws if its outputs or its temporary data could not be written.
Plan try_out(const OpenedJob& opened, Device& device, JobContext& context);

/// Whether a job that may resume should keep what it has done, after failing so.
bool is_worth_keeping(const Error& error, double seconds_worked);

}  // namespace rasterproc
