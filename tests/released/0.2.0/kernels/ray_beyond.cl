//! rasterproc 1
//! about  Uses trace_ray_beyond() of the built-in horizons.h.
//! input  dem "Elevation"
//! output tangent real "Of the horizon toward the bottom of the grid, from 3 cells on"
//! param  radius distance = 6 "How far to look"
//! let    rays int = 1
//! halo   radius

#include "horizons.h"

void setup(SETUP) { trace_ray_beyond(SETUP_ARGS, 0, heading(1, 2), 3); }

reals pixel(PIXELS) { return look_along(PIXEL_ARGS, 0).ahead.highest; }
