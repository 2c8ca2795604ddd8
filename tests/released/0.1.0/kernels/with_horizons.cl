//! rasterproc 1
//! about  Uses the built-in horizons.h, and through it rays.h.
//! input  dem "Elevation"
//! output traced real "Along a ray that is traced"
//! output built real "Along one that is built cell by cell"
//! output by_hand real "From the tables themselves"
//! param  radius distance = 4 "How far to look"
//! let    rays int = 2
//! halo   radius

#include "horizons.h"

void setup(SETUP) {
  trace_ray(SETUP_ARGS, 0, heading(1, 16));
  begin_ray(SETUP_ARGS, 1);
  const exact2 way = heading(3, 8);
  add_to_ray(SETUP_ARGS, 1, cell_at(way));
  add_to_ray(SETUP_ARGS, 1, cell_at(way * (exact)3));
}

INLINE reals mixed(horizons seen) {
  return seen.ahead.highest + 2 * seen.ahead.lowest + 3 * seen.behind.highest + 4 * seen.behind.lowest;
}

reals pixel(PIXELS) {
  set_output(built, mixed(look_along(PIXEL_ARGS, 1)));
  const horizon nothing = {(reals)-INFINITY, (reals)INFINITY};
  const int last = ray_ends[1] - 1;
  const reals tangent = (dem(offsets[last].x, offsets[last].y) - dem(0, 0)) * nearness[last];
  set_output(by_hand, or_level(widened(nothing, tangent)).highest * just_over_one);
  return mixed(look_along(PIXEL_ARGS, 0));
}
