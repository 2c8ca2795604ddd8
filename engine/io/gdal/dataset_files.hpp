#pragma once

// Which files on the disk a raster is made of.

#include <filesystem>
#include <string>
#include <vector>

namespace rasterproc {

/// The files inside a name such as NETCDF:"a.nc":z, /vsizip/a.zip/b.tif or /vsisubfile/0,a.tif. A
/// relative one starts from `folder`.
std::vector<std::filesystem::path> files_in_name(const std::string& name,
                                                 const std::filesystem::path& folder);

/// Whether reading the raster called `name` reads `file`: as itself, a side-car, an archive or
/// container round it, or any of those for a part of a mosaic. Of a folder, whether it reads
/// anything in it.
bool is_read_for(const std::filesystem::path& file, const std::string& name);

/// Text that changes if any file does that the raster called `name` is made of. Of files that are
/// not on a file system, only the raster's own counts.
std::string change_stamp_of(const std::string& name, const std::vector<std::string>& open_options);

/// The files that GDAL reads for a raster file: itself, and its side-cars.
std::vector<std::filesystem::path> files_of(const std::filesystem::path& raster);

}  // namespace rasterproc
