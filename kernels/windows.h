#pragma once

// The rows of a window whose radii in cells differ between the axes, as a length's may.

// How many cells the row `dy` reaches to each side of the middle. -1 if the window has no such row.
static inline int half_width_within(real2 radii, bool is_round, int dy) {
  const real down = dy == 0 ? 0 : abs(dy) / radii.y;
  if (!(down <= 1)) return -1;
  return is_round ? fmin(radii.x * sqrt(1 - down * down) + (real)1e-4, radii.x) : radii.x;
}
