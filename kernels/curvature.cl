//! rasterproc 1
//! about  How the ground bends: positive where it is convex.
//! input  dem "Elevation"
//! output profile float32 unit "1/m" "Down the slope"
//! output tangential float32 unit "1/m" "Across the slope"
//! output plan float32 unit "1/m" "Of the contour"
//! output mean float32 unit "1/m" "The mean of all directions"
//! output gaussian float32 unit "1/m^2" "The product of the greatest and the least"
//! param  z_factor float = 1 "Multiplies every height"
//! isotropic

#include "terrain.h"

// No curvature changes if the grid is turned or flipped, so x is simply along the rows.
real pixel(PIXEL) {
  // The derivatives along the rows (u) and up the columns (v).
  const window w = window_at(PIXEL_ARGS);
  const real du = cell_size.x, dv = cell_size.y, per_metre = z_factor / metres_per_unit;
  const real u = ((w.c - w.a) + 2 * (w.f - w.d) + (w.i - w.g)) * (z_factor / (8 * du));
  const real v = ((w.a - w.g) + 2 * (w.b - w.h) + (w.c - w.i)) * (z_factor / (8 * dv));
  const real uu = ((w.d - w.e) + (w.f - w.e)) * (per_metre / (du * du));
  const real vv = ((w.b - w.e) + (w.h - w.e)) * (per_metre / (dv * dv));
  const real uv = ((w.c - w.a) + (w.g - w.i)) * (per_metre / (4 * du * dv));

  // The derivatives in x and y, which differ from those in u and v only if the grid is sheared.
  const real lean = -(grid_right.x * grid_down.x + grid_right.y * grid_down.y);
  const real stretch = 1 / sqrt(1 - lean * lean);
  const gradient g = {u, (v - lean * u) * stretch};
  const real r = uu, s = (uv - lean * uu) * stretch;
  const real t = (vv - lean * (2 * uv - lean * uu)) * (stretch * stretch);

  // The second derivatives up the slope and along the contour.
  const gradient way = direction_of(g);
  const real along = way.p * way.p * r + 2 * way.p * way.q * s + way.q * way.q * t;
  const real across = way.q * way.q * r - 2 * way.p * way.q * s + way.p * way.p * t;
  const real rise = g.p * way.p + g.q * way.q;
  const real squared_area = 1 + rise * rise;  // ground area per unit of map area, squared
  const real area = sqrt(squared_area);

  set_output(tangential, rise == 0 ? 0 : -across / area);
  set_output(plan, rise == 0 ? 0 : -across / rise);
  set_output(mean, -(along / squared_area + across) / (2 * area));
  set_output(gaussian, (r * t - s * s) / (squared_area * squared_area));
  return rise == 0 ? 0 : -along / (squared_area * area);
}
