#pragma once

#include <filesystem>
#include <string>

#include "io/write/output_format.hpp"

namespace rasterproc {

/// Copies a few cells of a raster like `raster`, so that what the format cannot hold is refused
/// before the job runs. Returns a folder within the empty `scratch` that holds the copy and its
/// side-cars, named as those of `output` will be.
std::filesystem::path trial_copy(Raster raster, const std::filesystem::path& scratch,
                                 const std::string& output, const OutputFormat& format);

}  // namespace rasterproc
