// The entry point of io/checks, which guards against inputs that GDAL misreads silently.
#pragma once

#include "io/gdal/mosaic.hpp"

namespace rasterproc {

/// Throws if the dataset is truncated, and warns of what GDAL omits or invents when reading it.
/// `raster` describes the dataset's bands with those `numbers`.
void check_input(GDALDatasetH dataset, const Mosaic& mosaic, const Raster& raster,
                 const std::vector<int>& numbers, JobContext& context);

}  // namespace rasterproc
