//! rasterproc 1
//! about  Uses median() of the built-in ranks.h, without the mode.
//! input  band "Any values"
//! output row_median real unit_of band "The median along the row"
//! param  reach int = 3 in [1, 100] "How far to look along the row"
//! let    wants_mode int = 0
//! halo   reach

#define each_offset(dx, dy) for (int dx = -reach, dy = 0; dx <= reach; ++dx)

#include "ranks.h"

reals pixel(PIXELS) { return median(PIXEL_ARGS); }
