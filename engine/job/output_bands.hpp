#pragma once

#include <vector>

#include "kernel/call.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// A band for each chosen output. They share one type and one nodata value, as a GeoTIFF's must.
std::vector<Band> output_bands(const Call& call, const Output& output, Precision precision);

}  // namespace rasterproc
