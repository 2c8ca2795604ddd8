//! rasterproc 1
//! param  compute_edges bool "Give every valid cell a value, also at the edges and beside holes"
//! halo   1

// The 3 x 3 window of the input `dem`, for kernels that describe the ground at one cell.

typedef struct {
  real a, b, c;
  real d, e, f;
  real g, h, i;
} window;

// How steeply the ground rises along two axes at right angles: as a rule, east and north.
typedef struct {
  real p, q;
} gradient;

// The gradient's unit vector, even if its square would underflow. Level ground has (1, 0).
static inline gradient direction_of(gradient g) {
  const real larger = fmax(fabs(g.p), fabs(g.q));
  const real p = larger == 0 ? 1 : g.p / larger, q = larger == 0 ? 0 : g.q / larger;
  const real length = sqrt(p * p + q * q);
  const gradient way = {p / length, q / length};
  return way;
}

static inline real or_else(real value, real other) { return isnan(value) ? other : value; }

// Extrapolates the ground linearly to a missing cell beyond the raster's edge.
static inline real continued(bool is_outside, real beyond, real edge, real inward) {
  return is_outside & isnan(beyond) ? edge + (edge - inward) : beyond;
}

// Extrapolates either end of a line of three cells, if that end is beyond the raster's edge.
static inline void continue_line(real* before, real middle, real* after, int at, int length) {
  const real first = continued(at == 0, *before, middle, *after);
  *after = continued(at == length - 1, *after, middle, *before);
  *before = first;
}

static inline __attribute__((always_inline)) window window_at(PIXEL) {
  window w = {dem(-1, -1), dem(0, -1), dem(1, -1),
              dem(-1, 0),  dem(0, 0),  dem(1, 0),
              dem(-1, 1),  dem(0, 1),  dem(1, 1)};
  if (!compute_edges) return w;

  continue_line(&w.a, w.d, &w.g, position.y, raster_size.y);
  continue_line(&w.b, w.e, &w.h, position.y, raster_size.y);
  continue_line(&w.c, w.f, &w.i, position.y, raster_size.y);
  continue_line(&w.a, w.b, &w.c, position.x, raster_size.x);
  continue_line(&w.d, w.e, &w.f, position.x, raster_size.x);
  continue_line(&w.g, w.h, &w.i, position.x, raster_size.x);
  const window whole = {or_else(w.a, w.e), or_else(w.b, w.e), or_else(w.c, w.e),
                        or_else(w.d, w.e), w.e,               or_else(w.f, w.e),
                        or_else(w.g, w.e), or_else(w.h, w.e), or_else(w.i, w.e)};
  return whole;
}

static inline bool has_gap(window w) { return isnan(w.a + w.b + w.c + w.d + w.f + w.g + w.h + w.i); }
