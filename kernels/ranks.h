//! rasterproc 1
//! let    most_values int = wants_mode ? (2 * reach + 1)**2 : 1
//! pass   tally halo reach if wants_mode
//! pass   mode halo 0 if wants_mode

// The median and the mode of a window, exactly.
//
// The kernel has an input `band`, the ints `reach` and `wants_mode`, and a macro `each_offset`.

#include "reals.h"

// Narrows a range of the window's own values by halves, and so needs no memory to sort in.
INLINE reals median(PIXELS) {
  reals count = 0, low = INFINITY, high = -INFINITY;
  each_offset(dx, dy) {
    const reals value = band(dx, dy);
    count += one_if(value == value);
    low = lower(low, value);
    high = higher(high, value);
  }
  // Both middle values lie from `low` to `high`. A lane is done when it has just those.
  reals is_open = one_if(low < high);
  while (any_cell(is_open > 0)) {
    const reals middle = low / 2 + high / 2;
    const reals split = middle >= low && middle < high ? middle : low;
    reals up_to = 0, below = -INFINITY, above = INFINITY;
    each_offset(dx, dy) {
      const reals value = band(dx, dy);
      up_to += one_if(value <= split);
      below = higher(below, value <= split ? value : (reals)NAN);
      above = lower(above, value <= split ? (reals)NAN : value);
    }
    const reals excess = 2 * up_to - count;
    low = is_open == 0 || excess > 0 ? low : excess < 0 ? above : below;
    high = is_open == 0 || excess < 0 ? high : excess > 0 ? below : above;
    is_open *= one_if(low < high && excess != 0);
  }
  return low == high ? low : low / 2 + high / 2;
}

// Counts one value after another, which is quick for classes. Missing if there are too many.
reals make_tally(PIXELS) {
  reals current = -INFINITY, best = NAN, most = 0;
  for (int round = 0; round < 24 && any_cell(current < INFINITY); ++round) {
    reals count = 0, next = INFINITY;
    each_offset(dx, dy) {
      const reals value = band(dx, dy);
      count += one_if(value == current);
      next = lower(next, value <= current ? (reals)NAN : value);
    }
    best = count > most ? current : best;
    most = higher(most, count);
    current = next;
  }
  return current < INFINITY ? (reals)NAN : best;
}

static inline void shell_sort(real* values, int count) {
  for (int gap = count; gap > 1;) {
    gap = gap < 5 ? 1 : (gap * 3 / 7) | 1;
    for (int i = gap; i < count; ++i) {
      const real value = values[i];
      int at = i;
      for (; at >= gap && values[at - gap] > value; at -= gap) values[at] = values[at - gap];
      values[at] = value;
    }
  }
}

// The longest run among the sorted values, where the tally has given up.
real make_mode(PIXEL) {
  if (!isnan(tally(0, 0)) || isnan(band(0, 0))) return tally(0, 0);
  real values[most_values];
  int count = 0;
  each_offset(dx, dy) {
    if (!isnan(band(dx, dy))) values[count++] = band(dx, dy);
  }
  shell_sort(values, count);
  int best = 0;
  for (int i = 0, longest = 0; i + longest < count; ++i) {
    for (; i + longest < count && values[i + longest] == values[i]; ++longest) best = i;
  }
  return values[best];
}
