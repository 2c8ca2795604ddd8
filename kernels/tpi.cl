//! rasterproc 1
//! about  The topographic position index: a cell less the mean of its eight neighbours.
//! input  dem "Elevation"
//! output tpi float32 unit_of dem "Height above the neighbours"

#include "terrain.h"

real pixel(PIXEL) {
  const window w = window_at(PIXEL_ARGS);
  return ((w.e - w.a) + (w.e - w.b) + (w.e - w.c) + (w.e - w.d) +
          (w.e - w.f) + (w.e - w.g) + (w.e - w.h) + (w.e - w.i)) / 8;
}
