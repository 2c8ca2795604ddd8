#pragma once

#include "core/job_context.hpp"
#include "kernel/bound_kernel.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// The cells that make one of the coarser raster. Throws unless they are whole numbers.
Size square_to_aggregate(const BoundKernel& kernel);

/// Takes the blocks of `fine`, whose corner is that of a square, and gives `coarse` a cell for each
/// square. Rows that wait take up to the allowance, and beyond it files in `folder`.
std::unique_ptr<Destination> aggregating(const BoundKernel& kernel, Raster fine,
                                         std::unique_ptr<Destination> coarse,
                                         std::uint64_t allowance_bytes, const Location& folder,
                                         JobContext& context);

}  // namespace rasterproc
