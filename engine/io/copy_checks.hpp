#pragma once

#include <filesystem>

#include "io/gdal.hpp"
#include "io/output_format.hpp"

namespace rasterproc {

/// Drivers lose things without a word. This throws, or warns, if the copy at `path` lacks its last
/// bytes, its mask, its values, its nodata value or its place on the ground. Messages speak of
/// `name`.
void check_copy(GDALDatasetH original, const std::filesystem::path& path, const std::string& name,
                const OutputFormat& format, const Warn& warn);

}  // namespace rasterproc
