#pragma once

// Resampling by its definitions, between grids in one CRS.

#include "rasterproc/raster.hpp"
#include "support/cells.hpp"

namespace rasterproc::test {

/// The cells of a grid of that size and geotransform. They are missing where the source has none.
Cells resampled(const Cells& source, const GeoTransform& from, Size size, const GeoTransform& to,
                Resampling method);

}  // namespace rasterproc::test
