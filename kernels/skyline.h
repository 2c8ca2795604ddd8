//! rasterproc 1
//! any_grid
//! param  near_cells int = 128 in [32, 1024] "How far rays are exact; beyond, they use means of cells"
//! let    columns_seen float = min(radius_x + 1, raster_width)
//! let    rows_seen float = min(radius_y + 1, raster_height)
//! let    far_levels int = ceil(log2(max(min(radius_x, columns_seen), min(radius_y, rows_seen), near_cells) / near_cells))
//! levels dem far_levels halo min(near_cells, columns_seen / 2**level) + 1, min(near_cells, rows_seen / 2**level) + 1
//! let    near_x int = min(ceil(columns_seen), near_cells)
//! let    near_y int = min(ceil(rows_seen), near_cells)
//! halo   near_x, near_y

// The horizon along one ray of any length, over a curved Earth.
//
// A ray crosses whole columns, or whole rows if it crosses more of those. Its height at each is
// interpolated, so a plane has its true horizon. Beyond `near_cells` crossings it goes on in coarser levels, each
// for as far again as the ray has come. By default a cell is thus never wider than 1/64 of its distance.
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

// The greatest rise per crossing so far, and the crossing that comes next. The steps that follow
// can each be fused in only one way, so fusing leaves their bits the same in any tile.
typedef struct {
  reals centre, steepest;
  real crossing;
  real curve;  // how far the Earth's curve lowers the first crossing
} sightline;

INLINE void sight_to(sightline* line, reals rise, real crossings_to_next) {
#pragma OPENCL FP_CONTRACT ON
  const real drop = line->curve * line->crossing;
  line->steepest = higher(line->steepest, rise * (1 / line->crossing) - drop);
  line->crossing += crossings_to_next;
}

// `ahead` is 1 or -1, and `aside` a fraction. They are columns and rows, or else rows and columns.
INLINE void sight_near(PIXELS, sightline* line, int crossings, int ahead, real aside, bool crosses_columns) {
#pragma OPENCL FP_CONTRACT ON
  // Positions are in fixed point. One that misses a cell's centre only by rounding needs no other.
  enum { bits = 20, one = 1 << bits, rounding = 128 };
  const int stride = convert_int_rte(aside * one);
  for (int i = 1, along = ahead; i <= crossings; ++i, along += ahead) {
    const int at = i * stride + rounding, part = at & (one - 1), first = at >> bits, second = first + (part > 2 * rounding);
    const reals before = crosses_columns ? dem(along, first) : dem(first, along);
    const reals after = crosses_columns ? dem(along, second) : dem(second, along);
    sight_to(line, (before - line->centre) + (after - before) * ((real)(part - rounding) / one), 1);
  }
}

// The tangent of the horizon, at `clockwise` degrees clockwise from north. Without ground it is level.
INLINE reals horizon_toward(PIXELS, real clockwise) {
  const ray along = ray_toward(PIXEL_ARGS, clockwise);
  const real2 stride = along.stride;
  sightline line = {dem(0, 0), (reals)-INFINITY, 1, along.step * along.step * (metres_per_unit / (2 * earth_radius_metres))};

  const int near = min(along.crossings, (int)near_cells);
  if (fabs(stride.x) >= fabs(stride.y)) sight_near(PIXEL_ARGS, &line, near, stride.x < 0 ? -1 : 1, stride.y, true);
  else sight_near(PIXEL_ARGS, &line, near, stride.y < 0 ? -1 : 1, stride.x, false);

  const real far = fmin(along.crossings, steps_inside(stride.x, stride.y));
  for (int level = 1; level <= far_levels; ++level) {
    const real side = 1 << level, last = min(far, near_cells * side);
    for (line.crossing = near_cells * side / 2 + side; line.crossing <= last;)
      sight_to(&line, coarse(dem, level, line.crossing * stride.x, line.crossing * stride.y) - line.centre, side);
  }
  return line.steepest > -INFINITY ? line.steepest / along.step : (reals)0;
}
