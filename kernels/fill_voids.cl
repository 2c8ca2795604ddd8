//! rasterproc 1
//! about  Fills holes from the nearest valid cell in each of eight directions. Valid cells stay.
//! input  band missing_ok "Elevation, or any values"
//! output fill_voids real unit_of band "The values, with holes filled"
//! param  radius distance = 100 in [1, 10000] "How far to look for a valid cell"
//! halo   floor(radius_x), floor(radius_y)
//! any_grid

#include "reals.h"

constant int2 ways[8] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};

reals pixel(PIXELS) {
  const reals centre = band(0, 0);
  const real2 radii = cells_of(radius);
  reals total = 0, weights = 0;
  for (int ray = 0; ray < 8; ++ray) {
    const real across = ways[ray].x * (radius_varies ? radii.y / radii.x : 1);
    const real step_length = sqrt(across * across + ways[ray].y * ways[ray].y);
    const int steps = ray < 2 ? radii.x : radii.y / step_length;
    reals is_looking = one_if(centre != centre);
    for (int step = 1; step <= steps && any_cell(is_looking > 0); ++step) {
      const reals value = band(step * ways[ray].x, step * ways[ray].y);
      const reals finds = is_looking * one_if(value == value);
      const reals weight = finds / (step * step_length);
      total += weight * or_zero(value);
      weights += weight;
      is_looking -= finds;
    }
  }
  return centre == centre ? centre : total / weights;
}
