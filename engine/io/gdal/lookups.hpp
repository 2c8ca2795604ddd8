// Small questions to GDAL, for code that does not see its headers.
#pragma once

#include <optional>
#include <string>

namespace rasterproc {

/// Whether a configuration option, or the environment variable of that name, says yes.
bool is_option_on(const char* name);

/// Whether one of GDAL's drivers knows the file.
bool is_raster(const std::string& path);

/// An item of a raster's metadata, which is empty if it lacks it. Nothing if there is no such file.
std::optional<std::string> metadata_item(const std::string& path, const char* key);

/// The contents of a text file that may be on any of GDAL's file systems, as plain_text() gives
/// them.
std::string read_text_file(const std::string& path);

/// Whether a name is a path that starts from the working folder, and not a URL or GDAL's own
/// syntax.
bool is_relative_path(const std::string& name);

}  // namespace rasterproc
