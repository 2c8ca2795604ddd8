//! rasterproc 1
//! about  Takes a stack, and uses the built-in quantile.h.
//! input  dates stack "One layer for each date"
//! input  dem missing_ok if lenient "Elevation"
//! output quartile real unit_of dates "The lower quartile"
//! output beyond real unit_of dates if lenient "From layers that are out of range"
//! output layers real "Their number"
//! param  lenient bool "Whether a missing height will do"
//! let    last int = dates_layers - 1
//! halo   1, 0

#include "quantile.h"

reals pixel(PIXELS) {
  reals result;
  find_quantile(result, 25, for (int i = 0; i < dates_layers; ++i), dates(i, 0, 0));
  set_output(beyond, dates(-3, 1, 0) - 2 * dates(last + 5, -1, 0));
  set_output(layers, or_zero(dem(0, 0)) + 100 * last);
  return result;
}
