#pragma once

// Which files on the disk a raster is made of.

#include <filesystem>
#include <string>
#include <vector>

namespace rasterproc {

/// Whether reading the raster called `name` reads `file`: as itself, a side-car, an archive or
/// container round it, or any of those for a part of a mosaic.
bool is_read_for(const std::filesystem::path& file, const std::string& name);

/// The side-cars of a raster file: its statistics, overviews, mask, CRS and the like.
std::vector<std::filesystem::path> side_cars_of(const std::filesystem::path& raster);

}  // namespace rasterproc
