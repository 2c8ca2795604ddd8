// Shows cells on the pixels of a canvas, which may be of any size and lie anywhere.
#pragma once

#include <functional>

#include "raster/raster.hpp"

namespace rasterproc {

/// Fills a view for each band with a window's cells. The window may lie outside the raster.
using WindowRead = std::function<void(const Rect& window, const std::vector<View>& bands)>;

/// Gives each pixel of the `canvas` the cell under its centre. `to_cells` takes a position among
/// the pixels to one among the cells. No cell is read beyond one from the edge of the `raster`.
void draw_nearest(const GeoTransform& to_cells, Size raster, const WindowRead& read,
                  const std::vector<View>& canvas);

}  // namespace rasterproc
