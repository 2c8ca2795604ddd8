#pragma once

// A stable radix sort of pairs by their first number, which a block's workers do together.
//
// It needs 4096 words of shared memory, and at most 256 workers.

#include "reals.h"

// The bitwise or, and the sum, of a number from each worker.
INLINE uint2 pooled(BLOCK, uint bits, uint count) {
  if (worker == 0) shared[0] = shared[1] = 0;
  sync_workers();
  atomic_or(shared, bits);
  atomic_add(shared + 1, count);
  sync_workers();
  const uint2 all = (uint2)(shared[0], shared[1]);
  sync_workers();
  return all;
}

// Replaces each of the first `each` x workers words of shared memory by the sum of those before it.
INLINE void sum_up(BLOCK, int each) {
  local uint* own = shared + worker * each;
  for (int i = 1; i < each; ++i) own[i] += own[i - 1];
  sync_workers();
  uint before = 0;
  for (int i = 1; i <= worker; ++i) before += shared[i * each - 1];
  sync_workers();
  for (int i = each - 1; i > 0; --i) own[i] = before + own[i - 1];
  own[0] = before;
}

// Sorts by the bits that are set in `varying`, and returns `pairs` or `spare`, whichever has the result.
INLINE global uint2* sort_pairs(BLOCK, global uint2* pairs, global uint2* spare, int count, uint varying) {
  // Each worker has a counter for each digit, so a lone one can afford long digits.
  const int bits = workers == 1 ? 8 : 4, digits = 1 << bits;
  const int share = (count + workers - 1) / workers, first = worker * share, end = min(first + share, count);
  for (int shift = 0; shift < 32; shift += bits) {
    if ((varying >> shift) % digits == 0) continue;
    for (int digit = 0; digit < digits; ++digit) shared[digit * workers + worker] = 0;
    for (int i = first; i < end; ++i) ++shared[(pairs[i].x >> shift) % digits * workers + worker];
    sync_workers();
    sum_up(BLOCK_ARGS, digits);
    sync_workers();
    for (int i = first; i < end; ++i) {
      const uint2 pair = pairs[i];
      spare[shared[(pair.x >> shift) % digits * workers + worker]++] = pair;
    }
    sync_workers();
    global uint2* sorted = spare;
    spare = pairs;
    pairs = sorted;
  }
  return pairs;
}
