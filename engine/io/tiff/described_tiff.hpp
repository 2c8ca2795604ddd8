#pragma once

#include <filesystem>

#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// A new GeoTIFF with all that is known of the raster but its cells, as create_tiff makes it. Null
/// if GDAL refuses.
Dataset create_described(const std::filesystem::path& path, const Raster& raster,
                         std::vector<std::string> options);

}  // namespace rasterproc
