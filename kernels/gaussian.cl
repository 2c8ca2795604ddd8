//! rasterproc 1
//! about  Smooths with a bell curve, over the valid cells.
//! input  band "Any values"
//! output gaussian real unit_of band "The weighted mean"
//! param  sigma distance = 1 in (0, 3333] "The bell's standard deviation"
//! let    reach int = ceil(3 * sigma)
//! table  bell real [reach + 1]
//! pass   columns layers 2 halo 0, ceil(3 * sigma_y)
//! halo   ceil(3 * sigma_x), ceil(3 * sigma_y)
//! any_grid

#include "reals.h"

void setup(SETUP) {
  for (int i = 0; i <= reach; ++i) bell[i] = exp(-(i / sigma) * (i / sigma) / 2);
  bell[0] = 0.5;  // the loop below takes the middle cell twice
}

typedef struct {
  reals value, weight;
} sample;

// A cell of the column, or a column's mean in the row. Its value is missing if it has no weight.
INLINE sample sample_at(PIXELS, bool across, int i) {
  const reals value = across ? columns(i, 0) : band(0, i);
  const sample found = {value, across ? layer(columns, 1, i, 0) : one_if(value == value)};
  return found;
}

INLINE sample smoothed(PIXELS, bool across) {
  // Where the sigma in cells depends on the place, the table cannot serve.
  const real own_sigma = across ? cells_of(sigma).x : cells_of(sigma).y;
  const int own_reach = sigma_varies ? min((int)ceil(3 * own_sigma), across ? HALO_X : HALO_Y) : reach;

  // Sums are taken about the value in the window's range that is nearest to 0. That loses no more
  // digits than summing the values would, and none on level ground.
  reals low = INFINITY, high = -INFINITY;
  for (int i = -own_reach; i <= own_reach; ++i) {
    const reals value = sample_at(PIXEL_ARGS, across, i).value;
    low = lower(low, value);
    high = higher(high, value);
  }
  const reals pivot = lower(higher((reals)0, low), high);

  // Sum from the outside in, so that small terms are not lost in a large sum.
  reals sum = 0, weight = 0;
  for (int i = own_reach; i >= 0; --i) {
    const real height = sigma_varies && i > 0 ? exp(-(i / own_sigma) * (i / own_sigma) / 2) : bell[i];
    const sample a = sample_at(PIXEL_ARGS, across, -i), b = sample_at(PIXEL_ARGS, across, i);
    sum += height * (a.weight * or_zero(a.value - pivot) + b.weight * or_zero(b.value - pivot));
    weight += height * (a.weight + b.weight);
  }
  const sample mean = {pivot + sum / weight, weight};
  return mean;
}

reals make_columns(PIXELS) {
  const sample column = smoothed(PIXEL_ARGS, false);
  set_layer(1, column.weight);
  return column.value;
}

reals pixel(PIXELS) { return smoothed(PIXEL_ARGS, true).value; }
