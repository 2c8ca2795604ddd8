//! rasterproc 1
//! about  The sky-view factor, and the openness upward and downward.
//! input  dem "Elevation"
//! output svf float32 "The share of the sky that can be seen, from 0 to 1"
//! output openness float32 unit "degree" "The mean angle from the zenith to the horizon, in degrees"
//! output negative_openness float32 unit "degree" "The same from the nadir, under the ground"
//! param  radius distance = 10 in [1, 10000] "How far to look"
//! param  directions int = 16 in [1, 360] "How many rays to look along"
//! param  min_radius distance = 1 in [1, 10000] "Nearer ground is passed over, which lessens noise"
//! require min_radius <= radius "the least radius cannot exceed the radius"
//! let    has_opposites int = directions % 2 == 0
//! let    rays int = has_opposites ? directions / 2 : directions
//! halo   radius_x, radius_y
//! any_grid
//! edge   mirror
//! isotropic

#include "horizons.h"

void setup(SETUP) {
  for (int ray = 0; ray < rays; ++ray) trace_ray_beyond(SETUP_ARGS, ray, heading(ray, directions), min_radius);
}

typedef struct {
  reals hidden, up, down;
} sums;

INLINE void add(sums* all, horizon seen) {
  const reals rise = higher((reals)0, seen.highest);
  all->hidden += rise / sqrt(1 + rise * rise);
  all->up += atan(seen.highest);
  all->down += atan(seen.lowest);
}

reals pixel(PIXELS) {
  sums all = {(reals)0, (reals)0, (reals)0};
  for (int ray = 0; ray < rays; ++ray) {
    const horizons seen = look_along(PIXEL_ARGS, ray);
    add(&all, seen.ahead);
    if (has_opposites) add(&all, seen.behind);
  }
  set_output(openness, 90 - degrees(all.up / (real)directions));
  set_output(negative_openness, 90 + degrees(all.down / (real)directions));
  return 1 - all.hidden / (real)directions;
}
