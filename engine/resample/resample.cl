// Gives a part of a lattice's cells their values from a window of the source: see resampler.cpp.
//
// Positions are in 2^32nds of a cell, and so the same on any device and for any window. Reals hold
// only what is near a cell.

#pragma OPENCL FP_CONTRACT OFF

#if defined(WIDE_VALUES) && defined(HAS_DOUBLE)
typedef double real;
#define real_of as_double
#define value_of as_long
#elif defined(WIDE_VALUES)
typedef float real;  // only the methods that pick a value are given doubles
#define real_of(bits) 0.0f
#define value_of(number) MISSING
#else
typedef float real;
#define real_of as_float
#define value_of as_int
#endif

// As the enum Resampling.
enum { NEAREST, BILINEAR, CUBIC, AVERAGE, MODE, SUM, MIN, MAX };

#define ONE (1L << 32)
#define NOWHERE LONG_MIN
#define SLACK 256  // A position that should be on a cell's edge may be this far from it.
#define in_cells(length) ((real)(length) * 0x1p-32f)

typedef struct {
  long period, column;    // Unless the period is 0, a position's column is taken beside this one.
  long top, bottom;       // Rows from `top` to 0, and from the raster's height to `bottom`, are on a pole.
  long height;
  long reach_x, reach_y;  // Of a filter.
  int x, y, width, rows;  // The part of the lattice's cells.
  int window_x, window_y, window_width, window_rows;
  int shift, points;  // The lattice's step as a power of two, and the points in its rows.
  int cells_in_row;   // Of the lattice, if it skips any cells, and otherwise 0.
  int method;
} Task;

#define GIVEN Task task, global const long2 *lattice, global const value *window
// Only a kernel says `restrict`: inlining a function that does is more than Oclgrind can run.
#define GIVEN_APART Task task, global const long2 *restrict lattice, global const value *restrict window
#define for_each_target(x, y) for_each_in(x, y, (int2)(task.width, task.rows))

// A position, and the way from it to the next in its row. That holds up to the lattice's next point.
typedef struct {
  long2 start, stride;
} Run;

INLINE Run run_at(GIVEN, int x, int y) {
  x += task.x, y += task.y;
  global const long2* first = lattice + (y >> task.shift) * task.points + (x >> task.shift);
  Run run = {first[0], 0};
  if (task.shift > 0) {
    const long across = x & ((1 << task.shift) - 1), down = y & ((1 << task.shift) - 1);
    const int right = (x >> task.shift) + 1 < task.points, below = down != 0 ? task.points : 0;
    run.start += ((first[below] - first[0]) >> task.shift) * down;
    run.stride = (first[right] + ((first[below + right] - first[right]) >> task.shift) * down - run.start) >> task.shift;
    run.start += run.stride * across;
  } else if (task.period != 0 && run.start.x != NOWHERE) {
    const long away = task.column - run.start.x;
    run.start.x += (away + (away < 0 ? -task.period : task.period) / 2) / task.period * task.period;
  }
  return run;
}

// A centre that is on a pole is moved into the raster.
INLINE long off_pole(Task task, long row) {
  return ((row >= task.top) & (row <= task.bottom)) ? clamp(row, 0L, task.height - 4 * SLACK) : row;
}

// Counted from the window's corner. It has no branch, so that a CPU can take several cells at once.
INLINE value value_at(GIVEN, int x, int y) {
  const int is_inside = ((uint)x < task.window_width) & ((uint)y < task.window_rows);
  return window[(y * task.window_width + x) & -is_inside] | (is_inside ? 0 : MISSING);
}

INLINE real cubic(real way) {
  const real inner = way * way * (1.5f * way - 2.5f) + 1, outer = way * way * (2.5f - 0.5f * way) - 4 * way + 2;
  return way <= 1 ? inner : way <= 2 ? outer : 0;
}

// Values are weighted as differences from the nearest, which keeps their digits. Beside a missing
// cell, cubic gives way to bilinear.
INLINE value value_round(GIVEN, int method, long column, long row) {
  column += SLACK - ONE / 2, row += SLACK - ONE / 2;
  const int x = (int)(column >> 32) - task.window_x, y = (int)(row >> 32) - task.window_y;
  const int past_x = (uint)column >> 1, past_y = (uint)row >> 1;
  if (method == NEAREST) return value_at(task, lattice, window, x + (past_x >> 30), y + (past_y >> 30));
  const real across = past_x < SLACK ? 0 : 2 * in_cells(past_x - SLACK / 2);
  const real down = past_y < SLACK ? 0 : 2 * in_cells(past_y - SLACK / 2);
  real near[4];
  for_each_of(k, 4) near[k] = real_of(value_at(task, lattice, window, x + k % 2, y + k / 2));
  const real upper = past_x >> 30 ? near[1] : near[0], lower = past_x >> 30 ? near[3] : near[2];
  const real base = past_y >> 30 ? lower : upper;
  real sum = 0, weights = 0;
  for_each_of(k, 4) {
    const real weight = (k % 2 ? across : 1 - across) * (k / 2 ? down : 1 - down);
    sum += near[k] == near[k] ? weight * (near[k] - base) : 0;
    weights += near[k] == near[k] ? weight : 0;
  }
  real curved = method == CUBIC ? 0 : NAN;
  for_each_of(k, 16) {
    if (method != CUBIC) break;
    const real own = real_of(value_at(task, lattice, window, x + k % 4 - 1, y + k / 4 - 1));
    curved += cubic(fabs(k % 4 - 1 - across)) * cubic(fabs(k / 4 - 1 - down)) * (own - base);
  }
  return value_of(base + (curved == curved ? curved : sum / weights));
}

INLINE void resample_run(GIVEN, int method, Run run, int length, global value* result) {
  long column = run.start.x == NOWHERE ? (task.window_x - 4L) * ONE : run.start.x, row = run.start.y;
  for (int i = 0; i < length; ++i, column += run.stride.x, row += run.stride.y)
    result[i] = value_round(task, lattice, window, method, column, off_pole(task, row));
}

// For a filter that is not widened.
kernel void resample_points(GIVEN_APART, global value* restrict result) {
  for_each_target(x, y) {
#ifdef SERIAL
    const int length = min(task.width - x, (1 << task.shift) - ((task.x + x) & ((1 << task.shift) - 1)));
#else
    const int length = 1;
#endif
    const Run run = run_at(task, lattice, window, x, y);
    global value* const first = result + y * task.width + x;
    if (task.method == NEAREST) resample_run(task, lattice, window, NEAREST, run, length, first);
    if (task.method == BILINEAR) resample_run(task, lattice, window, BILINEAR, run, length, first);
    if (task.method == CUBIC) resample_run(task, lattice, window, CUBIC, run, length, first);
    x += length - 1;
  }
}

// A sum that keeps what rounding would lose (Kahan).
typedef struct {
  real total, lost;
} Sum;

INLINE void add(Sum* sum, real more) {
  const real owed = more - sum->lost, total = sum->total + owed;
  sum->lost = total - sum->total - owed;
  sum->total = total;
}

// What a cell has gathered so far of the source's, which come in row order.
typedef struct {
  Sum values, weights;
  value chosen;  // The result of a method that picks, and otherwise the first valid value.
  int most, distinct;
  int has_centre;
} Gathered;

// The signed area within the unit square that lies above a straight line, over the columns that it spans.
INLINE real area_above(real x0, real y0, real x1, real y1) {
  const real from = clamp(x0, (real)0, (real)1), to = clamp(x1, (real)0, (real)1);
  if (from == to) return 0;
  const real slope = (y1 - y0) / (x1 - x0), a = y0 + (from - x0) * slope, b = y0 + (to - x0) * slope;
  const real low = min(a, b), high = max(a, b);
  const real start = clamp(low, (real)0, (real)1), end = clamp(high, (real)0, (real)1);
  if (start == end) return (to - from) * start;
  return (to - from) * ((end - start) * (start + end) / 2 + (high > 1 ? high - 1 : 0)) / (high - low);
}

// Counts a value in an open hash table. The first to have been counted most often is the mode.
// Returns whether the table has room for more.
INLINE bool count_value(Gathered* so_far, value own, int slots, global value* keys, global int* counts) {
  const value key = rank_of(own);
  int slot = (int)((ulong)key * 0x9e3779b97f4a7c15UL >> 40) & (slots - 1);
  while (counts[slot] != 0 && keys[slot] != key) slot = (slot + 1) & (slots - 1);
  keys[slot] = key;
  so_far->distinct += counts[slot] == 0;
  if (++counts[slot] > so_far->most) so_far->most = counts[slot], so_far->chosen = own;
  return 2 * so_far->distinct <= slots;
}

// The cells of the source that a cell may take, and the weight of each.
typedef struct {
  long2 first, after;   // From the source's corner.
  long2 centre;         // For a filter: the cell under the centre.
  real x[4], y[4];      // From `first`: the corners or, for a filter, the centre and the scale.
  real least_share;     // A smaller one is an error of rounding.
  bool is_upright;
} Footprint;

INLINE Footprint filter_at(GIVEN, int x, int y) {
  long2 centre = run_at(task, lattice, window, x, y).start;
  if (centre.x == NOWHERE) return (Footprint){0};
  centre.y = off_pole(task, centre.y);
  const long2 reach = (long2)(task.reach_x, task.reach_y);
  Footprint print = {(centre - reach + ONE / 2) >> 32, (centre + reach + ONE / 2) >> 32, (centre + SLACK) >> 32};
  const real radius = task.method == CUBIC ? 2 : 1;
  print.x[0] = in_cells(centre.x - print.first.x * ONE - ONE / 2), print.x[1] = radius / in_cells(reach.x);
  print.y[0] = in_cells(centre.y - print.first.y * ONE - ONE / 2), print.y[1] = radius / in_cells(reach.y);
  return print;
}

INLINE Footprint outline_at(GIVEN, int x, int y) {
  long2 corners[4];
  for_each_of(k, 4) corners[k] = run_at(task, lattice, window, x + (k == 1 || k == 2), y + k / 2).start;
  const long2 low = min(min(corners[0], corners[1]), min(corners[2], corners[3]));
  const long2 high = max(max(corners[0], corners[1]), max(corners[2], corners[3]));
  if (low.x == NOWHERE) return (Footprint){0};
  Footprint print = {(low + SLACK) >> 32, (high - SLACK + ONE) >> 32};
  for_each_of(k, 4) {
    print.x[k] = in_cells(corners[k].x - print.first.x * ONE);
    print.y[k] = in_cells(corners[k].y - print.first.y * ONE);
  }
  print.is_upright = abs(corners[0].x - corners[3].x) + abs(corners[1].x - corners[2].x) + abs(corners[0].y - corners[1].y) +
                         abs(corners[2].y - corners[3].y) < SLACK;
  print.least_share = print.is_upright ? 0 : 1e-4f * min((real)1, in_cells(high.x - low.x) * in_cells(high.y - low.y));
  return print;
}

INLINE real overlap(real a, real b) { return clamp(max(a, b), (real)0, (real)1) - clamp(min(a, b), (real)0, (real)1); }

INLINE real weight_in(const Footprint* print, int method, real x, real y) {
  if (method == BILINEAR || method == CUBIC) {
    const real across = fabs(x - print->x[0]) * print->x[1], down = fabs(y - print->y[0]) * print->y[1];
    return method == CUBIC ? cubic(across) * cubic(down) : max((real)0, 1 - across) * max((real)0, 1 - down);
  }
  if (print->is_upright) return overlap(print->x[0] - x, print->x[2] - x) * overlap(print->y[0] - y, print->y[2] - y);
  real area = 0;
  for_each_of(k, 4) area += area_above(print->x[k] - x, print->y[k] - y, print->x[(k + 1) % 4] - x, print->y[(k + 1) % 4] - y);
  return fabs(area);
}

INLINE value result_of(const Gathered* all, int method) {
  if (is_missing(all->chosen) || method == MODE || method == MIN || method == MAX) return all->chosen;
  if (method == SUM) return value_of(all->values.total);
  if (method != AVERAGE && (!all->has_centre || fabs(all->weights.total) < 1e-6f)) return MISSING;
  return value_of(real_of(all->chosen) + all->values.total / all->weights.total);
}

// The usual mean or sum: of an upright footprint so small that any window holds all of it.
INLINE value small_upright(GIVEN, const Footprint* print, int2 first, int2 after) {
  const int2 origin = convert_int2(print->first - (long2)(task.window_x, task.window_y));
  real base = NAN, total = 0, weights = 0;
  for (int y = first.y; y < after.y; ++y) {
    global const value* const row = window + y * task.window_width;
    for (int x = first.x; x < after.x && base != base; ++x) base = real_of(row[x]);
    const real pivot = task.method == SUM ? 0 : base;
    real row_total = 0, row_weights = 0;
    for (int x = first.x; x < after.x; ++x) {
      const real own = real_of(row[x]);
      real weight = 1;
      if (x == first.x || x == after.x - 1) weight = overlap(print->x[0] - (x - origin.x), print->x[2] - (x - origin.x));
      if (own == own) row_total += weight * (own - pivot), row_weights += weight;
    }
    const real height = overlap(print->y[0] - (y - origin.y), print->y[2] - (y - origin.y));
    total += height * row_total, weights += height * row_weights;
  }
  return base != base ? MISSING : value_of(task.method == SUM ? total : base + total / weights);
}

// For all other methods. Launch number `round` takes each cell that much further through what the
// window has of its footprint. What is gathered goes on in `kept`, if that has room for all the
// cells: from launch to launch, and if `is_continued` from the window before. A mode counts in
// `slots` entries for each cell, and sets `is_full` if they are too few.
kernel void resample_areas(GIVEN_APART, global const uchar* is_skipped, int round, int is_continued, int kept_cells,
                           global Gathered* kept, int slots, global value* keys, global int* counts,
                           global int* is_full, global value* restrict result, AGAIN) {
  for_each_target(x, y) {
    const int cell = y * task.width + x, method = task.method;
    Footprint print = method == BILINEAR || method == CUBIC ? filter_at(task, lattice, window, x, y)
                                                            : outline_at(task, lattice, window, x, y);
    if (task.cells_in_row > 0 && is_skipped[(task.y + y) * task.cells_in_row + task.x + x]) print.after = print.first;
    const long2 corner = (long2)(task.window_x, task.window_y);
    const long2 first = max(print.first, corner), after = min(print.after, corner + (long2)(task.window_width, task.window_rows));
    const int width = max(after.x - first.x, 0L), area = width * max(after.y - first.y, 0L);
    if ((method == AVERAGE || method == SUM) && print.is_upright && all(print.after - print.first <= 40)) {
      result[cell] = small_upright(task, lattice, window, &print, convert_int2(first - corner), convert_int2(after - corner));
      continue;
    }
    const int start = round * (long)MOST_ROUNDS, end = min((long)area, start + (long)MOST_ROUNDS);

    Gathered so_far = {.chosen = MISSING};
    if (round > 0 || is_continued) so_far = kept[cell];
    long2 at = first + (start > 0 && width > 0 ? (long2)(start % width, start / width) : 0);
    for (int i = start; i < end; ++i, at = at.x + 1 < after.x ? (long2)(at.x + 1, at.y) : (long2)(first.x, at.y + 1)) {
      const value own = window[(at.y - corner.y) * task.window_width + at.x - corner.x];
      if (is_missing(own)) continue;
      so_far.has_centre |= (at.x == print.centre.x) & (at.y == print.centre.y);
      const real weight = weight_in(&print, method, at.x - print.first.x, at.y - print.first.y);
      if (method == SUM) add(&so_far.values, weight * real_of(own));
      if (fabs(weight) <= print.least_share) continue;
      if (method == MODE) {
        if (count_value(&so_far, own, slots, keys + cell * slots, counts + cell * slots)) continue;
        *is_full = 1;
        again();
        break;
      }
      const bool is_beyond = method == MIN ? rank_of(own) < rank_of(so_far.chosen) : method == MAX && rank_of(own) > rank_of(so_far.chosen);
      if (is_missing(so_far.chosen) || is_beyond) so_far.chosen = own;
      if (method == SUM) continue;
      add(&so_far.values, weight * (real_of(own) - real_of(so_far.chosen)));
      add(&so_far.weights, weight);
    }
    if (task.width * task.rows <= kept_cells) kept[cell] = so_far;
    if (end < area) again();
    result[cell] = result_of(&so_far, method);
  }
}
