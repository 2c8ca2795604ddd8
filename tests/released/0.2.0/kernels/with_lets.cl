//! rasterproc 1
//! about  Has lets of its own, to which those of an included file yield.
//! input  dem "Elevation"
//! output rise real "Toward the right"
//! param  gain float = 1 "A factor"
//! param  span distance = 2 "How far"
//! let    offset int = span + 1
//! let    factor float = gain / 3
//! let    area float = raster_width * raster_height
//! halo   offset, 0

#include "yielding.h"

real pixel(PIXEL) { return factor * (dem(offset, 0) - dem(0, 0)) + steps + HALO_X + area / 1024; }
