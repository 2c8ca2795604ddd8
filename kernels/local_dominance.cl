//! rasterproc 1
//! about  How far an observer on a cell looks down on the ground round it.
//! input  dem "Elevation"
//! output local_dominance float32 "1 on flat ground, more on a mound, less in a hollow"
//! param  min_radius distance = 10 in [1, 10000] "The nearest ground that counts"
//! param  max_radius distance = 20 in [1, 10000] "The farthest"
//! param  observer_height float = 1.7 in (0, inf) "In the unit of the heights"
//! let    nearest int = ceil(min_radius)
//! let    farthest int = max_radius
//! let    directions int = 24
//! require nearest <= farthest "there is no whole number of cells from the minimum radius to the maximum"
//! table  offsets int2 [(farthest - nearest + 1) * directions]
//! halo   farthest
//! edge   clamp

#include "rays.h"

void setup(SETUP) {
  for (int k = 0; k < directions; ++k) {
    const exact2 direction = heading(k, directions);
    for (int d = nearest; d <= farthest; ++d) {
      offsets[(d - nearest) * directions + k] = cell_at(direction * (exact)d);
    }
  }
}

reals pixel(PIXELS) {
  const reals centre = dem(0, 0);
  reals sum = 0;
  real weights = 0;
  for (int d = nearest, i = 0; d <= farthest; ++d) {
    reals ring = 0;
    for (int k = 0; k < directions; ++k, ++i) {
      ring += higher((reals)0, (centre - dem(offsets[i].x, offsets[i].y)) + observer_height);
    }
    const real weight = (real)(2 * d + 1) / d;
    sum += weight * ring;
    weights += weight;
  }
  return sum / (weights * directions * observer_height);
}
