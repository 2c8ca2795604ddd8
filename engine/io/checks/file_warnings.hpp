// Warnings of what GDAL loses on the way from an input, and says nothing of.

#pragma once

#include <string>

#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// GDAL passes over a mask or an .aux.xml beside the file if it cannot read it.
void warn_of_damaged_sidecars(GDALDatasetH dataset, const std::string& path, const Warn& warn);

/// GDAL reads the first page of a TIFF that has several.
void warn_of_other_pages(GDALDatasetH dataset, const std::string& path, const Warn& warn);

}  // namespace rasterproc
