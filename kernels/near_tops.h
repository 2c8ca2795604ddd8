//! rasterproc 1
//! pass   row_tops halo 9, 0
//! pass   tops halo 0, 9

// Lets the rays of skyline.h skip near ground too. Include it first, and add 9 to the halo.

#include "reals.h"

reals make_row_tops(PIXELS) {
  reals top = -INFINITY;
  for (int dx = -9; dx <= 9; ++dx) top = higher(top, dem(dx, 0));
  return top;
}

// The margin is for the rounding of an interpolation.
reals make_tops(PIXELS) {
  reals top = -INFINITY;
  for (int dy = -9; dy <= 9; ++dy) top = higher(top, row_tops(0, dy));
  return top * (top > 0 ? (reals)(1 + 0x1p-20f) : (reals)(1 - 0x1p-20f));
}

#define near_top(dx, dy) tops(dx, dy)
