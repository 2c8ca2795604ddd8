// The one way into this folder, which guards against what GDAL gets wrong without a word.
#pragma once

#include "io/gdal/mosaic.hpp"

namespace rasterproc {

/// Throws if the dataset is cut short, and warns of what GDAL leaves out or makes up in reading it.
/// `raster` describes the dataset's bands with those `numbers`.
void check_input(GDALDatasetH dataset, const Mosaic& mosaic, const Raster& raster,
                 const std::vector<int>& numbers, JobContext& context);

}  // namespace rasterproc
