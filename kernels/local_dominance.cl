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
//! require nearest <= farthest "there is no whole number of cells from the minimum radius to the maximum; give a larger maximum"
//! table  offsets int2 [(farthest - nearest + 1) * directions]
//! halo   farthest
//! any_grid
//! require min_radius_varies <= max_radius_varies "on this grid, the maximum radius must be a length if the minimum is"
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

// A ring of a length is an ellipse of cells, whose shape depends on where it is.
INLINE int2 offset_at(PIXELS, int i) {
  if (!max_radius_varies) return offsets[i];
  const real2 cells = (real2)(offsets[i].x, offsets[i].y) * (cells_of(max_radius) / max_radius);
  return (int2)((int)(cells.x + copysign((real)0.5, cells.x)), (int)(cells.y + copysign((real)0.5, cells.y)));
}

reals pixel(PIXELS) {
  const reals centre = dem(0, 0);
  reals sum = 0;
  real weights = 0;
  for (int d = nearest, i = 0; d <= farthest; ++d) {
    reals ring = 0;
    for (int k = 0; k < directions; ++k, ++i) {
      const int2 offset = offset_at(PIXEL_ARGS, i);
      ring += higher((reals)0, (centre - dem(offset.x, offset.y)) + observer_height);
    }
    const real weight = (real)(2 * d + 1) / d;
    sum += weight * ring;
    weights += weight;
  }
  return sum / (weights * directions * observer_height);
}
