// Straight lines over the cells of a grid.

#include "reals.h"

// Which cell a ray passes through should not depend on the precision of the heights.
#ifdef cl_khr_fp64
typedef double exact;
typedef double2 exact2;
#else
typedef float exact;
typedef float2 exact2;
#endif

// The unit vector toward the `index`th of `count` directions, clockwise from the grid's top.
static inline exact2 heading(int index, int count) {
  const exact half_turns = (exact)(2 * index) / count;
  const exact2 way = (exact2)(sinpi(half_turns), -cospi(half_turns));
  // The sine of 30 degrees must be just a half, or in single precision ties would fall at random.
  const exact2 halves = rint(2 * way) / 2;
  return fabs(way - halves) < 1e-6f ? halves : way;
}

// The nearest cell, ties to even. The first rounding keeps a tie exact despite the sine's error.
static inline int2 cell_at(exact2 point) { return convert_int2(rint(rint(point * 0x1p24f) * 0x1p-24f)); }
