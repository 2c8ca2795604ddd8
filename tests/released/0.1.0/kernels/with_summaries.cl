//! rasterproc 1
//! about  Uses the built-in summaries.h.
//! input  band "Any values"
//! output mean real "Of the square"
//! output above real "The cell less that mean"
//! output extremes real "Of the cell and its right neighbour"
//! param  reach int = 7 "Wide enough for all three passes"
//! let    is_square int = 1
//! let    keeps_sum int = 0
//! let    keeps_mean int = 1
//! let    keeps_extremes int = 0
//! let    keeps_spread int = 0
//! halo   reach

#define half_width(dy) reach

#include "summaries.h"

reals pixel(PIXELS) {
  const summary about = about_pivot(PIXEL_ARGS, the_window, band(0, 0));
  set_output(above, 0 - about.total / about.count);
  summary two = of_nothing((reals)0);
  merge(&two, of_cell(band(0, 0)));
  merge(&two, of_cell(band(1, 0)));
  set_output(extremes, two.high + 2 * two.low + two.pivot + two.squares / 100);
  return mean_of(summarise(PIXEL_ARGS, the_window));
}
