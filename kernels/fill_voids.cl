//! rasterproc 1
//! about  Fills holes from the nearest valid cell in each of eight directions. Valid cells stay.
//! input  band missing_ok "Elevation, or any values"
//! output fill_voids real unit_of band "The values, with holes filled"
//! param  radius distance = 100 in [1, 10000] "How far to look for a valid cell"
//! let    straight_steps int = radius
//! let    diagonal_steps int = radius / sqrt(2)
//! halo   straight_steps

#include "reals.h"

constant int2 ways[8] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};

reals pixel(PIXELS) {
  const reals centre = band(0, 0);
  reals total = 0, weights = 0;
  for (int ray = 0; ray < 8; ++ray) {
    const int steps = ray < 4 ? straight_steps : diagonal_steps;
    const real step_length = ray < 4 ? 1 : sqrt((real)2);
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
