// Writes to a GDAL dataset that the caller holds open.
#pragma once

#include <memory>

#include "core/job_context.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// The dataset's size and its bands except alpha. Throws if it is read-only or would alter values.
Raster describe_target(GdalDataset dataset);

/// A sink into the dataset, which also adds any nodata value, mask, geotransform or CRS it lacks.
std::shared_ptr<Sink> dataset_sink(GdalDataset dataset, const Raster& raster, JobContext& context);

}  // namespace rasterproc
