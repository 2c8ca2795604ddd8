//! rasterproc 1
//! about  The highest less the lowest of a cell and its eight neighbours.
//! input  dem "Elevation"
//! output roughness float32 unit_of dem "The range of the nine"

#include "terrain.h"

static inline real highest(real a, real b, real c) { return fmax(fmax(a, b), c); }
static inline real lowest(real a, real b, real c) { return fmin(fmin(a, b), c); }

real pixel(PIXEL) {
  const window w = window_at(PIXEL_ARGS);
  const real top = highest(highest(w.a, w.b, w.c), highest(w.d, w.e, w.f), highest(w.g, w.h, w.i));
  const real bottom = lowest(lowest(w.a, w.b, w.c), lowest(w.d, w.e, w.f), lowest(w.g, w.h, w.i));
  return has_gap(w) ? NAN : top - bottom;
}
