// A quantile of some values, exactly, and linear between ranks as NumPy's is.
//
// Only macros can loop over what the kernel chooses, so find_quantile is one.

#include "reals.h"

// A search by bisection of the values' range, which needs no memory to sort in. The two values
// whose ranks are nearest to the wanted one lie from `low` to `high`.
typedef struct {
  reals low, high, count;
  reals rank, is_open;
  reals split, up_to, below, above;  // what one round has found on each side of `split`
} search;

INLINE void survey(search* s, reals value) {
  s->count += one_if(value == value);
  s->low = lower(s->low, value);
  s->high = higher(s->high, value);
}

INLINE void begin_round(search* s) {
  const reals middle = s->low / 2 + s->high / 2;
  s->split = middle >= s->low && middle < s->high ? middle : s->low;
  s->up_to = 0;
  s->below = -INFINITY;
  s->above = INFINITY;
}

INLINE void sort_aside(search* s, reals value) {
  s->up_to += one_if(value <= s->split);
  s->below = higher(s->below, value <= s->split ? value : (reals)NAN);
  s->above = lower(s->above, value <= s->split ? (reals)NAN : value);
}

// A lane is done when the split falls between its two values, or only one value is left.
INLINE void end_round(search* s) {
  const reals both_below = one_if(s->up_to - 1 >= s->rank), both_above = one_if(s->up_to <= s->rank);
  s->low = s->is_open == 0 || both_below > 0 ? s->low : both_above > 0 ? s->above : s->below;
  s->high = s->is_open == 0 || both_above > 0 ? s->high : both_below > 0 ? s->below : s->above;
  s->is_open *= one_if(s->low < s->high && both_below + both_above > 0);
}

INLINE reals found(search s) {
  const reals share = s.rank - floor(s.rank);
  return s.low == s.high ? s.low : s.low * (1 - share) + s.high * share;
}

// Sets `result` to a percentile of the valid ones among `value`, as `loop` goes through them.
#define find_quantile(result, percent, loop, value)                         \
  do {                                                                      \
    search s = {(reals)INFINITY, (reals)-INFINITY, (reals)0};               \
    loop survey(&s, value);                                                 \
    s.rank = (s.count - 1) * (real)((percent) / 100);                       \
    for (s.is_open = one_if(s.low < s.high); any_cell(s.is_open > 0);) {    \
      begin_round(&s);                                                      \
      loop sort_aside(&s, value);                                           \
      end_round(&s);                                                        \
    }                                                                       \
    result = s.count > 0 ? found(s) : (reals)NAN;                           \
  } while (0)
