// Listings of folders on servers. GDAL takes a page that it could not fetch for a listing's end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/location.hpp"
#include "io/remote/reply.hpp"

namespace rasterproc {

/// The names of all the entries of a folder on a server, asked for anew, or none if it is absent. A
/// listing that fails, on any page, is tried again, and throws if it still fails.
std::vector<std::string> list_remote_folder(const Location& folder);

/// Whether a name on a server is a folder, or nothing if it is absent. Throws if there is no clear
/// answer.
std::optional<bool> is_remote_folder(const Location& path);

/// One attempt at listing a folder in a bucket. If it fails, `reply` says why. Unless `most_files`
/// is 0, it ends once it has more names than that.
std::optional<std::vector<std::string>> try_bucket_listing(const std::string& url, int most_files,
                                                           Reply& reply);

}  // namespace rasterproc
