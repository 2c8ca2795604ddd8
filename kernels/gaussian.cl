//! rasterproc 1
//! about  Smooths with a bell curve, over the valid cells.
//! input  band "Any values"
//! output gaussian real unit_of band "The weighted mean"
//! param  sigma distance = 1 in (0, 3333] "The bell's standard deviation"
//! let    reach int = ceil(3 * sigma)
//! table  bell real [reach + 1]
//! pass   columns layers 2 halo 0, reach
//! halo   reach

#include "reals.h"

void setup(SETUP) {
  for (int i = 0; i <= reach; ++i) bell[i] = exp(-(i / sigma) * (i / sigma) / 2);
  bell[0] = 0.5;  // the loops below take the middle cell twice
}

// Both loops go from the outside in, so that small terms are not lost in a large sum.
reals make_columns(PIXELS) {
  reals sum = 0, weight = 0;
  for (int i = reach; i >= 0; --i) {
    const reals above = band(0, -i), below = band(0, i);
    sum += bell[i] * (or_zero(above) + or_zero(below));
    weight += bell[i] * (one_if(above == above) + one_if(below == below));
  }
  set_layer(1, weight);
  return sum;
}

reals pixel(PIXELS) {
  reals sum = 0, weight = 0;
  for (int i = reach; i >= 0; --i) {
    sum += bell[i] * (columns(-i, 0) + columns(i, 0));
    weight += bell[i] * (layer(columns, 1, -i, 0) + layer(columns, 1, i, 0));
  }
  return sum / weight;
}
