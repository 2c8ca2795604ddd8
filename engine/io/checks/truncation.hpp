#pragma once

#include <string>

#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// Throws if the dataset's file, or a part's, is shorter than its header says, in a format whose
/// driver would give zeros for the rest without a word: ENVI, PCIDSK, PCRaster, classic netCDF,
/// Imagine with a spill file, and a VRT's raw bands.
void check_is_whole(GDALDatasetH dataset, const std::string& path);

}  // namespace rasterproc
