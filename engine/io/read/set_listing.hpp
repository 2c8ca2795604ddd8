// Which files a folder, a pattern or a list stands for.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace rasterproc {

/// The rasters of a set, in order, or nothing if `name` is not a set. An empty set is an error.
std::optional<std::vector<std::string>> list_set(const std::string& name);

/// A file's name without its folder and its extension, and for a URL without its query.
std::string stem_of(const std::string& path);

}  // namespace rasterproc
