#pragma once

#include <filesystem>

#include "core/fail.hpp"
#include "io/write/output_format.hpp"

namespace rasterproc {

/// Has GDAL copy the GeoTIFF `from` to `to`, in the format and with its `copy_options`, on at most
/// `threads` threads. Messages speak of `name`. `check_stop` is called now and then, and may throw.
void copy_to_format(const std::filesystem::path& from, const std::filesystem::path& to,
                    const std::string& name, const OutputFormat& format, int threads,
                    const Warn& warn, const std::function<void()>& check_stop);

}  // namespace rasterproc
