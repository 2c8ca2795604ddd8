#pragma once

#include "io/read/input.hpp"

namespace rasterproc {

/// If the input's CRS and the grid's both name a vertical datum or unit, makes its source, which
/// already reads on `grid`, give heights in the grid's, and describes its bands so. `own` is the
/// input as it was opened. Classes, colours and bands whose unit is no length stay as they are.
/// Throws if PROJ lacks the grid of a datum.
void convert_heights(OpenedInput& input, const Raster& own, const Grid& grid);

}  // namespace rasterproc
