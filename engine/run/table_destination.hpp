#pragma once

#include "io/publish/atomic_output.hpp"
#include "job/opened_job.hpp"
#include "run/products.hpp"

namespace rasterproc {

/// Starts the consumer of one of the job's outputs, with its rows going to that output. It takes
/// cells as `raster` has them. `files` is null unless the output is a file.
std::unique_ptr<Destination> table_destination(const OpenedJob& opened, std::size_t output,
                                               Raster raster, const Products& products,
                                               AtomicOutput* files, int threads,
                                               JobContext& context);

}  // namespace rasterproc
