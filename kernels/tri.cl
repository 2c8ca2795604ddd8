//! rasterproc 1
//! about  The terrain ruggedness index: how much a cell differs from its eight neighbours.
//! input  dem "Elevation"
//! output tri float32 unit_of dem "Ruggedness"
//! param  method {riley, wilson} = riley "The root of the summed squares, or the mean absolute difference"

#include "terrain.h"

static inline real term(real difference) {
  return method == method_riley ? difference * difference : fabs(difference);
}

real pixel(PIXEL) {
  const window w = window_at(PIXEL_ARGS);
  const real sum = term(w.a - w.e) + term(w.b - w.e) + term(w.c - w.e) + term(w.d - w.e) +
                   term(w.f - w.e) + term(w.g - w.e) + term(w.h - w.e) + term(w.i - w.e);
  return method == method_riley ? sqrt(sum) : sum / 8;
}
