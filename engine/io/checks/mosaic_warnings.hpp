#pragma once

#include <vector>

#include "io/gdal/mosaic.hpp"

namespace rasterproc {

/// Warns of gaps in a VRT that read as 0, and of a unit that its parts have and it lacks. The
/// arguments are as for check_input.
void warn_of_mosaic(GDALDatasetH dataset, const Mosaic& mosaic, const Raster& raster,
                    const std::vector<int>& numbers, JobContext& context);

}  // namespace rasterproc
