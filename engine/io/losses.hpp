// Warnings of what GDAL loses on the way from an input, and says nothing of.

#pragma once

#include <string>
#include <vector>

#include "io/mosaic.hpp"

namespace rasterproc {

/// GDAL passes over a mask or an .aux.xml beside the file if it cannot read it.
void warn_of_damaged_side_cars(GDALDatasetH dataset, const std::string& path, const Warn& warn);

/// Of gaps that read as 0, and of signed bytes that read as unsigned.
void warn_of_mosaic(const Raster& raster, const std::vector<MosaicPart>& parts,
                    const std::string& path, const Warn& warn);

}  // namespace rasterproc
