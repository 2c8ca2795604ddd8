#pragma once

#include <string>

#include "raster/grid.hpp"

namespace rasterproc {

/// The grid itself if it has a geotransform in `crs`, and else the one that gdalwarp would make for
/// it there. Messages call the raster `name`.
Grid grid_in(const Crs& crs, const Grid& grid, const std::string& name);

}  // namespace rasterproc
