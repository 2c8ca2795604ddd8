#pragma once

#include <vector>

#include "raster/raster.hpp"
#include "run/opened_job.hpp"

namespace rasterproc {

/// A band for each chosen output. They share one type and one nodata value, as a GeoTIFF's must.
std::vector<Band> output_bands(const OpenedJob& task, const Product& product, Precision precision);

}  // namespace rasterproc
