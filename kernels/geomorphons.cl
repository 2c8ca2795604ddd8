//! rasterproc 1
//! about  Ten landforms, by whether the ground is higher, lower or level in eight directions.
//! input  dem "Elevation"
//! output geomorphons uint8 nodata 0 "The landform"
//! class  1 220 220 220 "flat"
//! class  2 56 0 0 "peak"
//! class  3 200 0 0 "ridge"
//! class  4 255 80 20 "shoulder"
//! class  5 250 210 60 "spur"
//! class  6 255 255 60 "slope"
//! class  7 180 230 20 "hollow"
//! class  8 60 250 150 "footslope"
//! class  9 0 0 255 "valley"
//! class  10 0 0 56 "pit"
//! param  radius distance = 10 in (1, 10000] "Cells nearer than this are looked at"
//! param  flat float = 1 in [0, 90) "Angles up to this are level, in degrees"
//! let    flat_tangent float = tan(radians(flat))
//! let    rays int = 4
//! pass   pattern halo ceil(radius_x) - 1, ceil(radius_y) - 1
//! halo   ceil(radius_x) - 1, ceil(radius_y) - 1
//! any_grid
//! isotropic

#include "horizons.h"

// The landform, by the number of lower rays (the row) and of higher rays (the column).
constant uchar landforms[9 * 9] = {
    1, 1, 1, 8, 8, 9, 9, 9, 10,
    1, 1, 8, 8, 8, 9, 9, 9, 0,
    1, 4, 6, 6, 7, 7, 9, 0, 0,
    4, 4, 6, 6, 6, 7, 0, 0, 0,
    4, 4, 5, 6, 6, 0, 0, 0, 0,
    3, 3, 5, 5, 0, 0, 0, 0, 0,
    3, 3, 3, 0, 0, 0, 0, 0, 0,
    3, 3, 0, 0, 0, 0, 0, 0, 0,
    2, 0, 0, 0, 0, 0, 0, 0, 0};

static inline bool is_within(int2 cell, real2 radii) {
  const real x = radius_varies ? cell.x * (radii.y / radii.x) : cell.x;
  return x * x + cell.y * cell.y < radii.y * radii.y && abs(cell.x) < radii.x;
}

void setup(SETUP) {
  for (int ray = 0; ray < rays; ++ray) {
    begin_ray(SETUP_ARGS, ray);
    const int2 step = cell_at(heading(ray, 8));
    for (int2 cell = step; is_within(cell, cells_of(radius)); cell += step) {
      add_to_ray(SETUP_ARGS, ray, cell);
    }
  }
}

// What one direction adds to the index into `landforms`: 1 if higher, 9 if lower, 0 if level.
INLINE reals move(PIXELS, horizon seen) {
  const reals up = fabs(seen.highest), down = fabs(seen.lowest);
  return one_if(up > flat_tangent && up > down * just_over_one) +
         9 * one_if(down > flat_tangent && down > up * just_over_one);
}

reals make_pattern(PIXELS) {
  reals place = 0;
  for (int ray = 0; ray < rays; ++ray) {
    const horizons seen = look_along(PIXEL_ARGS, ray);
    place += move(PIXEL_ARGS, seen.ahead) + move(PIXEL_ARGS, seen.behind);
  }
  return place;
}

real pixel(PIXEL) { return landforms[(int)pattern(0, 0)]; }
