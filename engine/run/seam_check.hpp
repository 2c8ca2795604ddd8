#pragma once

#include "run/sweeper.hpp"

namespace rasterproc {

/// Computes a sample from the middle of the plan's window under two tilings, and throws a kernel
/// error if a cell differs.
void check_for_seams(const Sweeper& sweeper, const Plan& plan, JobContext& context);

}  // namespace rasterproc
