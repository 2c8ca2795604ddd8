#pragma once

#include <filesystem>
#include <string>

#include "io/output_format.hpp"

namespace rasterproc {

/// Copies a few cells of a raster like this one to the format, so that what it cannot hold is
/// refused before the work and not after. Leaves a GeoTIFF at `sample`, and the copy with its
/// side-cars at `to`. Messages speak of `name`.
void rehearse_copy(Raster raster, const std::filesystem::path& sample,
                   const std::filesystem::path& to, const std::string& name,
                   const OutputFormat& format);

}  // namespace rasterproc
