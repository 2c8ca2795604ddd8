#pragma once

#include <filesystem>
#include <string>

#include "io/write/output_format.hpp"

namespace rasterproc {

/// Copies a few cells of a raster like this one to the format, so that what it cannot hold is
/// refused before the work and not after. Works in the empty `scratch`, and returns a folder there
/// that holds the copy and its side-cars, named as those of `output` will be.
std::filesystem::path trial_copy(Raster raster, const std::filesystem::path& scratch,
                                 const std::string& output, const OutputFormat& format);

}  // namespace rasterproc
