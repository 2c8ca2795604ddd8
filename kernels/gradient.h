//! rasterproc 1
//! param  algorithm {horn, zevenbergen_thorne} = horn "How the gradient is estimated"
//! param  z_factor float = 1 "Multiplies every height"

#include "terrain.h"

// The gradient toward east and north, or NaN if the 3 x 3 window has a missing cell.
static inline __attribute__((always_inline)) gradient gradient_at(PIXEL) {
  const window w = window_at(PIXEL_ARGS);

  // Differences come before sums: adding elevations first would lose their low bits.
  real rightward, downward;
  if (algorithm == algorithm_horn) {
    rightward = ((w.c - w.a) + 2 * (w.f - w.d) + (w.i - w.g)) * (z_factor / (8 * cell_size.x));
    downward = ((w.g - w.a) + 2 * (w.h - w.b) + (w.i - w.c)) * (z_factor / (8 * cell_size.y));
  } else {
    rightward = has_gap(w) ? NAN : (w.f - w.d) * (z_factor / (2 * cell_size.x));
    downward = (w.h - w.b) * (z_factor / (2 * cell_size.y));
  }

  const real per_area = 1 / (grid_right.x * grid_down.y - grid_right.y * grid_down.x);
  const gradient g = {rightward * (grid_down.y * per_area) - downward * (grid_right.y * per_area),
                      downward * (grid_right.x * per_area) - rightward * (grid_down.x * per_area)};
  return g;
}
