#pragma once

#include "core/location.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// Creates a GeoTIFF with the raster's georeferencing and metadata but no cells. Null on failure.
Dataset create_described(const Location& path, const Raster& raster,
                         std::vector<std::string> options);

}  // namespace rasterproc
