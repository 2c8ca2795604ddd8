//! rasterproc 1
//! any_grid
//! let    columns_seen float = min(radius_x + 1, raster_width)
//! let    rows_seen float = min(radius_y + 1, raster_height)
//! let    near_steps int = 128
//! let    far_levels int = ceil(log2(max(min(radius_x, columns_seen), min(radius_y, rows_seen), near_steps) / near_steps))
//! levels dem far_levels halo min(near_steps, columns_seen / 2**level) + 1, min(near_steps, rows_seen / 2**level) + 1
//! let    near_x int = min(ceil(columns_seen), near_steps)
//! let    near_y int = min(ceil(rows_seen), near_steps)
//! halo   near_x, near_y

// The horizon along one ray of any length, over a curved Earth.
//
// A ray crosses whole columns, or whole rows if it crosses more of those. Its height at each is
// interpolated, so a plane has its true horizon. Beyond 128 crossings it goes on in coarser levels,
// each for as far again as the ray has come, so that a cell is never wider than 1/64 of its distance.
//
// The kernel needs an input `dem` and a distance `radius`.

#include "reals.h"

#define earth_radius_metres 6371000

typedef struct {
  real2 stride;  // the columns and rows from one crossing to the next
  real step;     // the same on the ground
  int crossings;
} ray;

INLINE ray ray_toward(PIXELS, real clockwise) {
  const real east = sinpi(clockwise / 180), north = cospi(clockwise / 180);
  const real area = grid_right.x * grid_down.y - grid_right.y * grid_down.x;
  const real2 way = (real2)(east * grid_down.y - north * grid_down.x, north * grid_right.x - east * grid_right.y) /
                    (area * cell_size);
  const real most = fmax(fabs(way.x), fabs(way.y));
  const real2 stride = way / most;
  const real wanted = radius_metres > 0 ? radius_metres / metres_per_unit * most
                                        : radius / sqrt(stride.x * stride.x + stride.y * stride.y);
  const real crossings = fmin(wanted * (1 + (real)1e-6) + (real)1e-4, fmin(columns_seen / fabs(stride.x), rows_seen / fabs(stride.y)));
  const ray found = {stride, 1 / most, most < INFINITY ? (int)crossings : 0};
  return found;
}

// The tangent of the angle at which ground that is `rise` higher appears from `distance` away.
INLINE reals tangent_to(reals rise, real distance) {
  return rise * (1 / distance) - distance * (metres_per_unit / (2 * earth_radius_metres));
}

INLINE reals highest_near(PIXELS, ray along) {
  // Positions are in fixed point. One that misses a cell's centre only by rounding needs no other.
  enum { bits = 20, one = 1 << bits, rounding = 128 };
  const int2 stride = convert_int2_rte(along.stride * one);
  const reals centre = dem(0, 0);
  reals highest = -INFINITY;
  for (int i = 1; i <= min(along.crossings, (int)near_steps); ++i) {
    const int x = i * stride.x, y = i * stride.y;
    const int left = (x + rounding) >> bits, right = -((rounding - x) >> bits);
    const int top = (y + rounding) >> bits, bottom = -((rounding - y) >> bits);
    const real share = (real)(x - left * one + y - top * one) / one;
    const reals before = dem(left, top) - centre, after = dem(right, bottom) - centre;
    highest = higher(highest, tangent_to(before + (after - before) * share, i * along.step));
  }
  return highest;
}

// The tangent of the horizon, at `clockwise` degrees clockwise from north. Without ground it is level.
INLINE reals horizon_toward(PIXELS, real clockwise) {
  const ray along = ray_toward(PIXEL_ARGS, clockwise);
  const reals centre = dem(0, 0);
  reals highest = highest_near(PIXEL_ARGS, along);
  for (int level = 1; level <= far_levels; ++level) {
    const int side = 1 << level, last = min(along.crossings, near_steps * side);
    for (int i = near_steps * side / 2 + side; i <= last; i += side) {
      const reals height = coarse(dem, level, i * along.stride.x, i * along.stride.y);
      highest = higher(highest, tangent_to(height - centre, i * along.step));
    }
  }
  return highest > -INFINITY ? highest : (reals)0;
}
