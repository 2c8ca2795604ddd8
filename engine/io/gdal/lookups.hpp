// Small questions to GDAL, for code that does not see its headers.
#pragma once

#include <optional>
#include <string>

#include "core/location.hpp"

namespace rasterproc {

/// Whether a configuration option, or the environment variable of that name, says yes.
bool is_option_on(const char* name);

/// Whether one of GDAL's drivers knows the file.
bool is_raster(const Location& path);

/// An item of a raster's metadata, which is empty if it lacks it. Nothing if there is no such file.
std::optional<std::string> metadata_item(const Location& path, const char* key);

/// The contents of a text file that may be on any of GDAL's file systems, as plain_text() gives
/// them.
std::string read_text_file(const Location& path);

/// Turns UTF-16 into UTF-8, and leaves any other text as it is.
std::string without_utf16(std::string_view bytes);

}  // namespace rasterproc
