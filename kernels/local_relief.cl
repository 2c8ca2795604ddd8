//! rasterproc 1
//! about  Small features without the large: each cell less the mean of the square round it.
//! input  band "Elevation"
//! output local_relief real unit_of band "Height above the mean"
//! param  radius distance = 20 in [0, 10000] "How far the square reaches from its centre"
//! let    reach int = radius
//! let    is_square int = !radius_varies
//! let    keeps_sum int = 0
//! let    keeps_mean int = 1
//! let    keeps_extremes int = 0
//! let    keeps_spread int = 0
//! halo   reach
//! any_grid

#define half_width(dy) (is_square ? reach : half_width_within(cells_of(radius), false, dy))

#include "windows.h"
#include "summaries.h"

reals pixel(PIXELS) {
  const summary all = about_pivot(PIXEL_ARGS, the_window, band(0, 0));
  return 0 - all.total / all.count;
}
