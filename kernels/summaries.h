//! rasterproc 1
//! default runs_pay int = reach > (keeps_mean || !is_square ? 6 : 12)
//! let    half_run int = runs_pay ? sqrt(2 * reach + 1) / 2 : 0
//! let    fields int = keeps_spread ? 4 : keeps_sum || keeps_mean || keeps_extremes ? 2 : 0
//! let    by_rows int = is_square && reach > 2
//! pass   runs layers fields halo half_run, 0 if half_run > 0
//! pass   rows layers fields halo reach - half_run, 0 if by_rows
//! pass   stacks layers fields halo 0, half_run if by_rows && half_run > 0

// The sums or the extremes of a wide window, for the cost of about four square roots of its width.
//
// A run summarises a few cells side by side; a row of the window is a few runs; a stack is a few
// rows; and a square is a few stacks. Unlike a running sum, none depends on where a tile begins.
//
// The kernel needs an input `band`, a macro `half_width(dy)`, the ints `reach` and `is_square`, and
// the ints `keeps_sum`, `keeps_mean`, `keeps_extremes` and `keeps_spread`, at most one of them 1.

#include "reals.h"

// Statistics of some cells. `total` and `squares` sum differences from `pivot` (0 for a sum).
typedef struct {
  reals count, pivot, total, squares, low, high;
} summary;

INLINE summary of_nothing(reals pivot) {
  const summary none = {(reals)0, pivot, (reals)0, (reals)0, (reals)INFINITY, (reals)-INFINITY};
  return none;
}

// The summary of `count` cells that all have `value`. `whole` is `value`, or 0 if there are none.
INLINE summary of_alike(reals count, reals value, reals whole) {
  const reals none = -(reals)0;  // adding -0, unlike 0, takes no instruction
  const summary part = {count, keeps_sum ? (reals)0 : whole, keeps_sum ? whole : none, none, value, value};
  return part;
}

INLINE summary of_cell(reals value) { return of_alike(one_if(value == value), value, or_zero(value)); }

INLINE summary of_layers(reals first, reals second, reals third, reals fourth) {
  const summary part = {first, third, second, fourth, first, second};
  return keeps_mean ? of_alike(first, second, first > 0 ? second : (reals)0) : part;
}

// The mean, clamped to the cells' range: otherwise rounding would leave a lake no longer level.
INLINE reals mean_of(summary all) {
  const reals mean = all.pivot + all.total / all.count;
  return fabs(mean) < INFINITY ? lower(higher(mean, all.low), all.high) : mean;
}

#define stored(pass, dx, dy) \
  of_layers(pass(dx, dy), layer(pass, 1, dx, dy), layer(pass, 2, dx, dy), layer(pass, 3, dx, dy))

INLINE reals store(PIXELS, summary all) {
  set_layer(1, keeps_extremes ? all.high : keeps_mean ? mean_of(all) : all.total);
  set_layer(2, all.pivot);
  set_layer(3, all.squares);
  return keeps_extremes ? all.low : all.count;
}

// Mesa 25.0 miscompiles this function if it is forced inline.
static inline void merge(summary* all, summary part) {
  const reals shift = part.pivot - all->pivot;
  const reals total = keeps_sum ? part.total : part.total + part.count * shift;
  all->count += part.count;
  all->total += total;
  all->squares += part.squares + shift * (part.total + total);
  all->low = lower(all->low, part.low);
  all->high = higher(all->high, part.high);
}

INLINE void merge_row(PIXELS, summary* all, int dy, int last) {
  int dx = -last;
  for (; half_run > 0 && dx + 2 * half_run <= last; dx += 2 * half_run + 1) {
    merge(all, stored(runs, dx + half_run, dy));
  }
  for (; dx <= last; ++dx) merge(all, of_cell(band(dx, dy)));
}

enum extent { a_run, a_row, a_stack, the_window };

INLINE summary about_pivot(PIXELS, enum extent extent, reals pivot) {
  summary all = of_nothing(pivot);
  if (extent == a_run) {
    for (int dx = -half_run; dx <= half_run; ++dx) merge(&all, of_cell(band(dx, 0)));
  } else if (extent == a_row) {
    merge_row(PIXEL_ARGS, &all, 0, reach);
  } else if (extent == a_stack) {
    for (int dy = -half_run; dy <= half_run; ++dy) merge(&all, stored(rows, 0, dy));
  } else if (by_rows) {
    int dy = -reach;
    for (; half_run > 0 && dy + 2 * half_run <= reach; dy += 2 * half_run + 1) {
      merge(&all, stored(stacks, 0, dy + half_run));
    }
    for (; dy <= reach; ++dy) merge(&all, stored(rows, 0, dy));
  } else {
    // Sum row by row, since rounding errors would add up in one long sum.
    for (int dy = -reach; dy <= reach; ++dy) {
      summary row = of_nothing(pivot);
      merge_row(PIXEL_ARGS, &row, dy, half_width(dy));
      merge(&all, row);
    }
  }
  return all;
}

// Squares are summed about the mean, so that large values with little spread keep their digits.
INLINE summary summarise(PIXELS, enum extent extent) {
  const summary first = about_pivot(PIXEL_ARGS, extent, (reals)0);
  return keeps_spread ? about_pivot(PIXEL_ARGS, extent, or_zero(first.total / first.count)) : first;
}

reals make_runs(PIXELS) { return store(PIXEL_ARGS, summarise(PIXEL_ARGS, a_run)); }
reals make_rows(PIXELS) { return store(PIXEL_ARGS, summarise(PIXEL_ARGS, a_row)); }
reals make_stacks(PIXELS) { return store(PIXEL_ARGS, summarise(PIXEL_ARGS, a_stack)); }
