//! rasterproc 1
//! let    cells int = wants_mode ? (2 * reach + 1)**2 : 1
//! let    slot_bits int = max(min(ceil(log2(1.5 * cells)), 11), log2(cells) - 3)
//! let    slots int = 2**slot_bits
//! pass   tally halo reach if wants_mode
//! pass   mode halo 0 if wants_mode

// The median and the mode of a window, exactly.
//
// The kernel needs an input `band`, the ints `reach` and `wants_mode`, and a macro `each_offset`.

#include "quantile.h"

INLINE reals median(PIXELS) {
  reals middle;
  find_quantile(middle, (real)50, each_offset(dx, dy), band(dx, dy));
  return middle;
}

// Finds the mode by counting each value in turn, which suits classes. Infinite if there are too many.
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
  return current < INFINITY ? (reals)INFINITY : best;
}

// A hash without collisions, in which every bit depends on all of the value's. -0 hashes as 0.
static inline ulong hash_of(real value) {
  const union { real value; uint half_of_it[sizeof(real) / 4]; } as = {value + 0};
  ulong hash = (ulong)as.half_of_it[sizeof(real) / 4 - 1] << 32 | as.half_of_it[0];
  hash = (hash ^ hash >> 31) * 0x9e3779b97f4a7c15UL;
  return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15UL;
}

// Finds the mode with a hash table where the tally has given up. If the table fills, the values are
// split by hash into twice as many shares, which are counted one after another.
real make_mode(PIXEL) {
  if (tally(0, 0) != INFINITY) return tally(0, 0);
  real values[slots], best = NAN;
  int counts[slots], most = 0;
  for (ulong share = 0, shares = 1; share < shares;) {
    for (int slot = 0; slot < slots; ++slot) counts[slot] = 0;
    int room = slots * 3 / 4;
    each_offset(dx, dy) {
      const real value = band(dx, dy);
      const ulong hash = hash_of(value);
      if (isnan(value) || (rotate(hash, 48UL) & (shares - 1)) != share || room < 0) continue;
      int slot = hash >> (64 - slot_bits);
      while (counts[slot] > 0 && values[slot] != value) slot = (slot + 1) % slots;
      values[slot] = value;
      const int count = ++counts[slot];
      room -= count == 1;
      best = count > most || (count == most && value < best) ? value : best;
      most = max(most, count);
    }
    share = room < 0 ? 0 : share + 1;
    shares *= room < 0 ? 2 : 1;
  }
  return best;
}
