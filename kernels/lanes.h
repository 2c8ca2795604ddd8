#pragma once

// What a function that computes several cells at once cannot say with arithmetic alone.

#include "reals.h"

enum { lanes = sizeof(reals) / sizeof(real) };

typedef union {
  reals all;
  real each[lanes];
} by_lane;

// The lowest value that any of the cells has. Missing ones are passed over.
INLINE real lowest_of_cells(reals values) {
  by_lane given = {lower((reals)INFINITY, values)};
#pragma unroll
  for (int width = lanes / 2; width > 0; width /= 2) {
#pragma unroll
    for (int lane = 0; lane < width; ++lane) given.each[lane] = given.each[lane + width] < given.each[lane] ? given.each[lane + width] : given.each[lane];
  }
  return given.each[0];
}

// Interpolates in an array of `count` entries, at a position that each cell has for itself.
INLINE reals interpolated(const reals* entries, int count, reals at) {
  const by_lane wanted = {lower((reals)(count - 1), higher((reals)0, at))};
  by_lane before, after, whole;
  for (int lane = 0; lane < lanes; ++lane) {
    const int index = min((int)wanted.each[lane], count - 2);
    before.each[lane] = ((const by_lane*)entries)[index].each[lane];
    after.each[lane] = ((const by_lane*)entries)[index + 1].each[lane];
    whole.each[lane] = index;
  }
  return before.all + (after.all - before.all) * (wanted.all - whole.all);
}
