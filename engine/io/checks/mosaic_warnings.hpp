#pragma once

#include <vector>

#include "io/gdal/mosaic.hpp"

namespace rasterproc {

/// Of gaps that read as 0, of a part that has shrunk, and of a sign or a unit that the parts have
/// and the mosaic lacks. The raster's bands have those `numbers` in the dataset.
void warn_of_mosaic(GDALDatasetH dataset, const Mosaic& mosaic, const Raster& raster,
                    const std::vector<int>& numbers, const Warn& warn);

}  // namespace rasterproc
