#pragma once

#include <filesystem>

#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// Creates a GeoTIFF with the raster's georeferencing and metadata but no cells. Null on failure.
Dataset create_described(const std::filesystem::path& path, const Raster& raster,
                         std::vector<std::string> options);

}  // namespace rasterproc
