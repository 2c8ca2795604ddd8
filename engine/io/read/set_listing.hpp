// Which files a folder, a pattern or a list stands for.
#pragma once

#include <string>
#include <vector>

namespace rasterproc {

/// The rasters of a set, in order, or none if `name` is not a set. An empty set is an error.
std::vector<std::string> list_set(const std::string& name);

}  // namespace rasterproc
