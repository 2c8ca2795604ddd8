#pragma once

#include <filesystem>

#include "io/gdal/gdal.hpp"
#include "io/write/output_format.hpp"

namespace rasterproc {

/// A driver that does not look at what writing returns has lost bytes only if no more can be added
/// to the files in the folder. Then this throws.
void check_disk_is_not_full(const std::filesystem::path& folder, const std::string& name);

/// Drivers lose things without a word. This throws, or warns, if the copy at `path` lacks its
/// mask, its nodata value or its place on the ground. Messages speak of
/// `name`.
void check_copy(GDALDatasetH original, const std::filesystem::path& path, const std::string& name,
                const OutputFormat& format, JobContext& context);

}  // namespace rasterproc
