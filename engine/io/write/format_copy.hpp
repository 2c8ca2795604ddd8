// Writes the formats that a TiffWriter cannot, by having GDAL copy a finished GeoTIFF.
#pragma once

#include <filesystem>

#include "core/job_context.hpp"
#include "io/write/output_format.hpp"

namespace rasterproc {

/// Copies the GeoTIFF `from` to `to` in `format`, on at most `threads` threads, and checks the
/// copy. Messages call the file `name`.
void copy_to_format(const std::filesystem::path& from, const std::filesystem::path& to,
                    const std::string& name, const OutputFormat& format, int threads,
                    JobContext& context);

/// Copies a few cells of a raster like `raster`, so that what the format cannot hold is refused
/// before the job runs. Returns a folder within the empty `scratch` that holds the copy and its
/// side-cars, named as those of `output` will be.
std::filesystem::path trial_copy(Raster raster, const std::filesystem::path& scratch,
                                 const std::string& output, const OutputFormat& format);

}  // namespace rasterproc
