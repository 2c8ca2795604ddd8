//! rasterproc 1
//! table  ray_ends int [rays]
//! table  offsets int2 [rays * (floor(1.5 * radius) + 3)]
//! table  nearness real [rays * (floor(1.5 * radius) + 3)]

// Finds the highest and the lowest angle at which the ground is seen along rays from a cell.
//
// The kernel needs an input `dem`, a distance `radius` and an int `rays`, which its setup traces.

#include "rays.h"

static inline void begin_ray(SETUP, int ray) { ray_ends[ray] = ray == 0 ? 0 : ray_ends[ray - 1]; }

static inline real rp_inverse_length(real2 way) { return 1 / sqrt(way.x * way.x + way.y * way.y); }
#define rp_nearness_of(cell) rp_inverse_length(cell.x * cell_size.x * grid_right + cell.y * cell_size.y * grid_down)

// On the true ground each cell has its own size, so the tables hold the longest rays and no distances.
static inline void add_to_ray(SETUP, int ray, int2 cell) {
#if !TRUE_GROUND
  nearness[ray_ends[ray]] = rp_nearness_of(cell);
#endif
  offsets[ray_ends[ray]++] = cell;
}

INLINE real rp_nearness_at(PIXELS, int i) {
#if TRUE_GROUND
  const real2 out = (real2)(offsets[i].x, offsets[i].y) / (cells_of(radius) + (real)0.5);
  return !radius_varies || out.x * out.x + out.y * out.y <= 1 ? rp_nearness_of(offsets[i]) : NAN;
#else
  return nearness[i];
#endif
}

// Lists a ray's cells, each once. Steps of a third of a cell miss few of the cells that it crosses.
static inline void trace_ray_beyond(SETUP, int ray, exact2 direction, real nearest) {
  begin_ray(SETUP_ARGS, ray);
#ifdef cells_of
  const real2 cells = cells_of(radius);
  if (radius_varies) direction *= (exact2)(cells.x, cells.y) / (exact)radius;
#endif
  int2 last = 0;
  for (int thirds = ceil(3 * nearest); (real)thirds <= 3 * radius; ++thirds) {
    const int2 cell = cell_at(direction * ((exact)thirds / 3));
    if (any(cell != last)) add_to_ray(SETUP_ARGS, ray, cell);
    last = cell;
  }
}

static inline void trace_ray(SETUP, int ray, exact2 direction) { trace_ray_beyond(SETUP_ARGS, ray, direction, 1); }

// Tangents within this factor are equal: they would be, but for the rounding of `nearness`.
#define just_over_one (1 + (real)0x1p-21f)

// The tangents of two angles above the level.
typedef struct {
  reals highest, lowest;
} horizon;

// The horizons along a ray and opposite to it. The second costs little, and nothing if unused.
typedef struct {
  horizon ahead, behind;
} horizons;

INLINE horizon widened(horizon so_far, reals tangent) {
  const horizon wider = {higher(so_far.highest, tangent), lower(so_far.lowest, tangent)};
  return wider;
}

// A ray without a valid cell is level.
INLINE horizon or_level(horizon seen) {
  const horizon result = {seen.highest > -INFINITY ? seen.highest : (reals)0,
                          seen.lowest < INFINITY ? seen.lowest : (reals)0};
  return result;
}

INLINE horizons look_along(PIXELS, int ray) {
  const reals centre = dem(0, 0);
  horizon ahead = {(reals)-INFINITY, (reals)INFINITY}, behind = ahead;
  for (int i = ray == 0 ? 0 : ray_ends[ray - 1]; i < ray_ends[ray]; ++i) {
    const int dx = offsets[i].x, dy = offsets[i].y;
    ahead = widened(ahead, (dem(dx, dy) - centre) * rp_nearness_at(PIXEL_ARGS, i));
    behind = widened(behind, (dem(-dx, -dy) - centre) * rp_nearness_at(PIXEL_ARGS, i));
  }
  const horizons both = {or_level(ahead), or_level(behind)};
  return both;
}
