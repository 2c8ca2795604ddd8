#pragma once

// A quantile of some values, exactly, and linear between ranks as NumPy's is.
//
// Only macros can loop over what the kernel chooses, so find_quantile is one. A kernel's parameters
// are macros too, and the prefix rp_ keeps the names here clear of them.

#include "reals.h"

// A search by bisection of the values' range, which needs no memory to sort in. The two values
// whose ranks are nearest to the wanted one lie from `low` to `high`.
typedef struct {
  reals low, high, count;
  reals wanted_rank, is_open;
  reals split, up_to, below, above;  // what one round has found on each side of `split`
} rp_search;

INLINE void rp_survey(rp_search* self, reals value) {
  self->count += one_if(value == value);
  self->low = lower(self->low, value);
  self->high = higher(self->high, value);
}

INLINE void rp_begin_round(rp_search* self) {
  const reals middle = self->low / 2 + self->high / 2;
  self->split = middle >= self->low && middle < self->high ? middle : self->low;
  self->up_to = 0;
  self->below = -INFINITY;
  self->above = INFINITY;
}

INLINE void rp_sort_aside(rp_search* self, reals value) {
  self->up_to += one_if(value <= self->split);
  self->below = higher(self->below, value <= self->split ? value : (reals)NAN);
  self->above = lower(self->above, value <= self->split ? (reals)NAN : value);
}

// A lane is done when the split falls between its two values, or only one value is left.
INLINE void rp_end_round(rp_search* self) {
  const reals both_below = one_if(self->up_to - 1 >= self->wanted_rank), both_above = one_if(self->up_to <= self->wanted_rank);
  self->low = self->is_open == 0 || both_below > 0 ? self->low : both_above > 0 ? self->above : self->below;
  self->high = self->is_open == 0 || both_above > 0 ? self->high : both_below > 0 ? self->below : self->above;
  self->is_open *= one_if(self->low < self->high && both_below + both_above > 0);
}

INLINE reals rp_found(rp_search self) {
  const reals share = self.wanted_rank - floor(self.wanted_rank);
  return self.low == self.high ? self.low : self.low * (1 - share) + self.high * share;
}

// Sets `result` to a percentile of the valid ones among `value`, as `loop` goes through them.
#define find_quantile(result, percent, loop, value)                                  \
  do {                                                                               \
    rp_search self = {(reals)INFINITY, (reals)-INFINITY, (reals)0};                  \
    loop rp_survey(&self, value);                                                    \
    self.wanted_rank = (self.count - 1) * (real)((percent) / 100);                   \
    for (self.is_open = one_if(self.low < self.high); any_cell(self.is_open > 0);) { \
      rp_begin_round(&self);                                                         \
      loop rp_sort_aside(&self, value);                                              \
      rp_end_round(&self);                                                           \
    }                                                                                \
    result = self.count > 0 ? rp_found(self) : (reals)NAN;                           \
  } while (0)
