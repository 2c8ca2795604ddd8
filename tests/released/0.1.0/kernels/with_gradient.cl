//! rasterproc 1
//! about  Uses the built-in gradient.h, and through it terrain.h.
//! input  dem "Elevation"
//! output rise real "From the gradient"
//! output way real "From its direction"
//! output nine real "From the window"
//! output mended real "From the helpers for gaps"

#include "gradient.h"

real pixel(PIXEL) {
  const gradient g = gradient_at(PIXEL_ARGS), unit = direction_of(g);
  const window w = window_at(PIXEL_ARGS);
  set_output(way, unit.p + 2 * unit.q);
  set_output(nine, w.a + 2 * w.b + 3 * w.c + 4 * w.d - 5 * w.e - 6 * w.f - 7 * w.g + 8 * w.h + 9 * w.i);
  real left = dem(-1, 0), right = dem(1, 0);
  continue_line(&left, w.e, &right, position.x, raster_size.x);
  set_output(mended, or_else(left - right, 7) + 20 * has_gap(w) + 40 * compute_edges +
                         or_else(continued(position.y == 0, dem(0, -1), w.e, dem(0, 1)), 0));
  return g.p + 2 * g.q + z_factor + (algorithm == algorithm_zevenbergen_thorne);
}
