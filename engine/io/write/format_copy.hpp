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

}  // namespace rasterproc
