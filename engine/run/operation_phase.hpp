#pragma once

#include "job/opened_job.hpp"
#include "run/products.hpp"

namespace rasterproc {

/// Runs the phase's operation on the whole raster, from its operands' stores into those of
/// `results`. Its own working data goes into `folder`.
void run_operation(const OpenedJob& opened, const Phase& phase, const Products& products,
                   const std::vector<std::size_t>& results, const Location& folder,
                   ProgressShare& progress);

}  // namespace rasterproc
