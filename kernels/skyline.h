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

enum { stretch = 16 };  // the near crossings that are skipped together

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
  reals enough;  // a cell whose `steepest` is above this needs no more
} sightline;

INLINE void sight_to(sightline* line, reals rise, real crossings_to_next) {
#pragma OPENCL FP_CONTRACT ON
  const real drop = line->curve * line->crossing;
  line->steepest = higher(line->steepest, rise * (1 / line->crossing) - drop);
  line->crossing += crossings_to_next;
}

// Whether ground up to `top` can rise above the line, between two crossings. If not, the ray skips
// them, which changes no bit of its horizon: the margins are more than rounding can make up.
INLINE bool may_rise(const sightline* line, reals top, real first, real last) {
  const reals rise = top - line->centre;
  const reals most = higher(rise * ((1 + 0x1p-20f) / first), rise * ((1 - 0x1p-20f) / last));
  return any_cell(most - line->curve * first * (1 - 0x1p-20f) > line->steepest && line->steepest <= line->enough);
}

// `ahead` is 1 or -1, and `aside` a fraction. They are columns and rows, or else rows and columns.
INLINE void sight_near(PIXELS, sightline* line, int crossings, int ahead, real aside, bool crosses_columns) {
#pragma OPENCL FP_CONTRACT ON
  // Positions are in fixed point. One that misses a cell's centre only by rounding needs no other.
  enum { bits = 20, one = 1 << bits, rounding = 128 };
  const int stride = convert_int_rte(aside * one);
  for (int start = 1; start <= crossings; start += stretch) {
    const int end = min(start + stretch - 1, crossings);
#ifdef near_top
    const int middle = (start + end) / 2, beside = (middle * stride + one / 2) >> bits;
    const reals top = crosses_columns ? near_top(middle * ahead, beside) : near_top(beside, middle * ahead);
    if (!may_rise(line, top, start, end)) continue;
#endif
    line->crossing = start;
    for (int i = start, along = start * ahead; i <= end; ++i, along += ahead) {
      const int at = i * stride + rounding, part = at & (one - 1), first = at >> bits, second = first + (part > 2 * rounding);
      const reals before = crosses_columns ? dem(along, first) : dem(first, along);
      const reals after = crosses_columns ? dem(along, second) : dem(second, along);
      sight_to(line, (before - line->centre) + (after - before) * ((real)(part - rounding) / one), 1);
    }
  }
}

// With a `gap` over 1 it takes only one crossing in so many, and does not look whether it may skip any.
INLINE void sight_far(PIXELS, sightline* line, real2 stride, real crossings, int gap) {
  for (int level = 1; level <= far_levels; ++level) {
    const real side = 1 << level, last = min(crossings, near_cells * side);
    for (real start = near_cells * side / 2 + side; start <= last; start += 8 * gap * side) {
      const real end = min(start + (8 * gap - 1) * side, last), middle = (start + end) / 2;
      if (gap == 1 && !may_rise(line, (reals)coarse_top(dem, level, middle * stride.x, middle * stride.y), start, end)) continue;
      for (line->crossing = start; line->crossing <= end;)
        sight_to(line, coarse(dem, level, line->crossing * stride.x, line->crossing * stride.y) - line->centre, gap * side);
    }
  }
}

// The tangent of the horizon, at `clockwise` degrees clockwise from north, or -INFINITY without ground.
// With `has_least`, all that can be told from the result is whether it is above `least`.
INLINE reals horizon_beside(PIXELS, real clockwise, reals least, bool has_least) {
  const ray along = ray_toward(PIXEL_ARGS, clockwise);
  const real2 stride = along.stride;
  const reals rise = least * along.step, margin = fabs(rise) * 0x1p-20f;
  sightline line = {dem(0, 0), has_least ? rise - margin : (reals)-INFINITY, 1,
                    along.step * along.step * (metres_per_unit / (2 * earth_radius_metres)),
                    has_least ? rise + margin : (reals)INFINITY};

  // A glance at the far ground raises the line, so that more of the rest is skipped.
  const real far = fmin(along.crossings, steps_inside(stride.x, stride.y));
  if (!has_least) sight_far(PIXEL_ARGS, &line, stride, far, 16);
  const int near = min(along.crossings, (int)near_cells);
  if (fabs(stride.x) >= fabs(stride.y)) sight_near(PIXEL_ARGS, &line, near, stride.x < 0 ? -1 : 1, stride.y, true);
  else sight_near(PIXEL_ARGS, &line, near, stride.y < 0 ? -1 : 1, stride.x, false);
  sight_far(PIXEL_ARGS, &line, stride, far, 1);
  return line.steepest / along.step;
}

// The tangent of the horizon. Without ground it is level.
INLINE reals horizon_toward(PIXELS, real clockwise) {
  const reals tangent = horizon_beside(PIXEL_ARGS, clockwise, (reals)0, false);
  return tangent > -INFINITY ? tangent : (reals)0;
}

// 1 where the horizon's tangent is above `least`, which is not negative.
INLINE reals horizon_exceeds(PIXELS, real clockwise, reals least) {
  return one_if(horizon_beside(PIXEL_ARGS, clockwise, least, true) > least);
}
