//! rasterproc 1
//! about  Passes, layers and tables, for several cells at once.
//! input  dem "Elevation"
//! output blurred real "From the first pass and the tables"
//! output spread real "From its layers"
//! output second real "From a pass that reads the first"
//! output skipped real "From a pass that does not run"
//! param  radius int = 2 "The first pass's reach"
//! param  falloff float = 0.5 "Seen by the setup"
//! param  runs_third bool "Whether the last pass runs"
//! table  repeats int [1]
//! table  steps int2 [2]
//! table  taper real [2 * radius + 1]
//! table  pairs real2 [2]
//! pass   across layers 3 halo radius, 0
//! pass   down halo 0, 1
//! pass   third halo 0 if runs_third
//! halo   radius + 1, 2

#include "reals.h"

void fill_taper(SETUP) {
  for (int i = -radius; i <= radius; ++i) taper[i + radius] = 1 / (1 + falloff * abs(i));
}

// What it leaves alone stays 0.
void setup(SETUP) {
  fill_taper(SETUP_ARGS);
  repeats[0] = 3;
  steps[1] = (int2)(1, -1);
  pairs[1] = (real2)(0.5, 2);
}

INLINE reals cell_of_row(PIXELS, int dx) { return dem(dx, 0); }

reals make_across(PIXELS) {
  reals sum = 0, low = INFINITY, high = -INFINITY;
  for (int dx = -radius; dx <= radius; ++dx) {
    const reals value = cell_of_row(PIXEL_ARGS, dx);
    sum += taper[dx + radius] * or_zero(value);
    low = lower(low, value);
    high = higher(high, value);
  }
  set_layer(1, low);
  set_layer(2, high);
  return sum;
}

real make_down(PIXEL) { return across(0, 1) - across(0, -1) + HALO_X; }

real make_third(PIXEL) { return 1; }

reals pixel(PIXELS) {
  reals range = layer(across, 2, 0, 0) - layer(across, 1, 0, 0);
  if (any_cell(range > 10)) range = range > 10 ? (reals)10 : range;
  set_output(spread, range + one_if(dem(0, 0) > 50));
  set_output(second, down(steps[1].x, steps[1].y));
  set_output(skipped, third(0, 0));
  return repeats[0] * across(steps[0].x, steps[0].y) * pairs[1].x + pairs[1].y + pairs[0].x;
}
