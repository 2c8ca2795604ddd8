#pragma once

#include <string>

#include "raster/grid.hpp"

namespace rasterproc {

/// The grid itself if it has a geotransform in `crs`, and else one that covers it there:
/// gdalwarp's, unless that cuts or smears it. A raster across the antimeridian stays in one piece
/// where the map repeats along x, so its grid may end beyond 180 degrees. Messages call the raster
/// `name`.
Grid grid_in(const Crs& crs, const Grid& grid, const std::string& name);

/// Adds to `there`, which grid_in() has made of `grid`, the cells that it needs to lose no sliver
/// of that. gdalwarp rounds to the nearest cell, and samples a curved side sparsely.
Grid widened_to_hold(const Grid& there, const Grid& grid, const std::string& name);

}  // namespace rasterproc
