// The parts of a URL that must not be shown, and the part that says which server is asked.
#pragma once

#include <string>
#include <string_view>

namespace rasterproc {

/// The text with each URL in it stripped of its query, user and password. GDAL's form with options,
/// /vsicurl?NAME=VALUE&url=URL, becomes /vsicurl/URL. Errors and warnings all pass through here.
std::string without_secrets(std::string_view text);

/// For a name that begins with the prefix of a network file system, the part that decides which
/// server is asked: a URL's scheme, host and port with any options of GDAL's, or a bucket.
std::string server_of(std::string_view name);

}  // namespace rasterproc
