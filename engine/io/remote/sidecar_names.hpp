#pragma once

#include <string>
#include <vector>

namespace rasterproc {

/// The files that GDAL looks for beside a GeoTIFF, one after another, if it cannot list the folder.
/// The list need not be complete: GDAL asks for any other itself.
std::vector<std::string> sidecar_names(const std::string& url);

}  // namespace rasterproc
