#pragma once

#include <vector>

#include "job/task.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// A band for each chosen output. They share one type and one nodata value, as a GeoTIFF's must.
std::vector<Band> output_bands(const Task& task, const Product& product, Precision precision);

}  // namespace rasterproc
