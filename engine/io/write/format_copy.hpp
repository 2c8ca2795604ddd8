#pragma once

#include <filesystem>

#include "core/fail.hpp"
#include "core/job_context.hpp"
#include "io/write/output_format.hpp"

namespace rasterproc {

/// Has GDAL copy the GeoTIFF `from` to `to`, in the format and with its `copy_options`, on at most
/// `threads` threads. Messages speak of `name`.
void copy_to_format(const std::filesystem::path& from, const std::filesystem::path& to,
                    const std::string& name, const OutputFormat& format, int threads,
                    JobContext& context);

}  // namespace rasterproc
