// Writing to a dataset that the caller holds open.

#pragma once

#include <memory>

#include "core/fail.hpp"
#include "core/job_context.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// Its size, and its bands but alpha. Throws if it cannot be written to, or would change the
/// values.
Raster describe_target(GdalDataset dataset);

/// Gives the dataset whichever of a nodata value or mask, a geotransform and a CRS it lacks.
std::shared_ptr<Sink> dataset_sink(GdalDataset dataset, const Raster& raster, JobContext& context);

}  // namespace rasterproc
