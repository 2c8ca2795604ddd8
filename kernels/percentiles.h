//! rasterproc 1
//! let    sorts_window int = wants_percentile && !radius_varies && reach <= 3
//! let    slides_window int = wants_percentile && !radius_varies && reach > 3
//! let    window_cells int = sorts_window ? (2 * reach + 1)**2 : 1
//! let    block_side int = reach <= 48 ? 64 : reach <= 160 ? 128 : 256
//! pass   ranked block block_side scratch 4 * (block_side + 2 * reach)**2 + 128 shared 4096 halo reach if slides_window

// A percentile of a square or a circle, exactly, at a cost that grows as the radius does.
//
// A small window is sorted whole. For a larger one, the region that a block's windows cover is sorted
// once. The window then slides down each column, and a cursor into the sorted cells follows it. A window
// whose shape changes from row to row cannot slide, and is bisected.
//
// The kernel needs an input `band`, the macros `half_width` and `each_offset`, the float `percent`, and the
// ints `radius_varies`, `reach`, `reach_squared`, `is_square`, `wants_median` and `wants_percentile`, which a median is too.

#include "quantile.h"
#include "reals.h"
#include "sorting.h"

#define in_window(dx, dy) \
  (is_square ? ((uint)((dx) + reach) <= 2 * reach) & ((uint)((dy) + reach) <= 2 * reach) \
             : (dx) * (dx) + (dy) * (dy) <= reach_squared)

// The wanted rank among `count` values, from 0. It is linear between ranks, as NumPy's is.
#define rank_among(count) (((count) - 1) * (percent / 100))
#define between(low, high, rank) \
  ((low) == (high) ? (low) : (low) * (1 - ((rank) - floor(rank))) + (high) * ((rank) - floor(rank)))

// One round of Batcher's network, which merges sorted runs of `run` values.
INLINE void exchange(reals* values, int run, int distance) {
#pragma unroll
  for (int i = 0; i < window_cells; ++i) {
    const int other = i + distance;
    if (run >= window_cells || distance > run || other >= window_cells) continue;
    if (i / distance % 2 != (distance < run) || i / (2 * run) != other / (2 * run)) continue;
    const reals low = min(values[i], values[other]);
    values[other] = max(values[i], values[other]);
    values[i] = low;
  }
}

#define merge_runs(values, run)                                                     \
  exchange(values, run, 32), exchange(values, run, 16), exchange(values, run, 8), \
      exchange(values, run, 4), exchange(values, run, 2), exchange(values, run, 1)

INLINE reals of_sorted_window(PIXELS) {
  reals values[window_cells], count = 0;
#pragma unroll
  for (int i = 0; i < window_cells; ++i) {
    const int dx = i % (2 * reach + 1) - reach, dy = i / (2 * reach + 1) - reach;
    const reals value = in_window(dx, dy) ? band(dx, dy) : (reals)NAN;
    values[i] = lower((reals)INFINITY, value);
    count += one_if(value == value);
  }
  merge_runs(values, 1), merge_runs(values, 2), merge_runs(values, 4);
  merge_runs(values, 8), merge_runs(values, 16), merge_runs(values, 32);

  const reals rank = rank_among(count);
  reals low = values[0], high = values[0];
#pragma unroll
  for (int i = 1; i < (wants_median ? window_cells / 2 + 1 : window_cells); ++i) {
    low = rank >= i ? values[i] : low;
    high = rank > i - 1 ? values[i] : high;
  }
  return count > 0 ? between(low, high, rank) : (reals)NAN;
}

// A place is a cell of the region, with its row in the upper half of a word and its column in the lower.
#define value_at(place) band((int)((place) & 0xffff) - reach, (int)((place) >> 16) - reach)

// One 32-bit part of a key that sorts as the value does. Missing cells come last.
INLINE uint key_of(real value, int part) {
  const union { real value; uint parts[sizeof(real) / 4]; } as = {value};
  const uint sign = part == sizeof(real) / 4 - 1 ? 0x80000000 : 0;
  return value != value ? UINT_MAX : as.parts[part] ^ (signbit(value) ? UINT_MAX : sign);
}

// The cursor moves by chunks of ranks, whose cells a CPU tests all at once.
enum { chunk = 32 };

typedef struct {
  global const uint *places, *ranks;  // the place of each rank, and the rank of each cell row by row
  int width, cells, valid;
} region;

INLINE region sorted_region(BLOCK) {
  const int width = block_size.x + 2 * reach, height = block_size.y + 2 * reach, cells = width * height;
  global uint2 *pairs = (global uint2*)scratch, *spare = pairs + cells + chunk;
  for (int y = 0; y < height; ++y) {
    for (int x = worker; x < width; x += workers) pairs[y * width + x].y = y << 16 | x;
  }
  sync_workers();
  uint2 all;
  for (int part = 0; part < sizeof(real) / 4; ++part) {
    uint varying = 0, valid = 0;
    const uint first = key_of(band(0, 0), part);
    for (int i = worker; i < cells; i += workers) {
      const real value = value_at(pairs[i].y);
      varying |= (pairs[i].x = key_of(value, part)) ^ first;
      valid += value == value;
    }
    all = pooled(BLOCK_ARGS, varying, valid);
    global uint2* sorted = sort_pairs(BLOCK_ARGS, pairs, spare, cells, all.x);
    spare = sorted == pairs ? spare : pairs;
    pairs = sorted;
  }
  global uint *places = (global uint*)spare, *ranks = places + cells + chunk;
  for (int i = worker; i < cells; i += workers) {
    const uint place = places[i] = pairs[i].y;
    ranks[(place >> 16) * width + (place & 0xffff)] = i;
  }
  for (int i = worker; i < chunk; i += workers) places[cells + i] = 0x7fff7fff;  // in no window
  sync_workers();
  const region result = {places, ranks, width, cells, all.y};
  return result;
}

typedef struct {
  int x, y;   // the window's centre in the region
  int pivot;  // a rank at the start of a chunk
  int below;  // how many cells of the window rank lower than that
} cursor;

INLINE int holds(cursor at, uint place) {
  const int dx = (int)(place & 0xffff) - at.x, dy = (int)(place >> 16) - at.y;
  return in_window(dx, dy);
}

// A bit for each rank of the cursor's chunk whose cell is in the window.
INLINE uint held_of_chunk(region all, cursor at) {
  uint held = 0;
  for (int i = 0; i < chunk; ++i) held |= holds(at, all.places[at.pivot + i]) << i;
  return held;
}

// The place of the window's cell that has `wanted` others of the window below it.
INLINE uint place_of(region all, cursor* at, int wanted) {
  uint held = held_of_chunk(all, *at);
  while (at->below > wanted) {
    at->pivot -= chunk;
    held = held_of_chunk(all, *at);
    at->below -= popcount(held);
  }
  while (at->below + (int)popcount(held) <= wanted) {
    at->below += popcount(held);
    at->pivot += chunk;
    held = held_of_chunk(all, *at);
  }
  int passed = 0;
#pragma unroll
  for (int step = chunk / 2; step > 0; step /= 2) {
    passed += at->below + (int)popcount(held & ((1u << (passed + step)) - 1)) <= wanted ? step : 0;
  }
  return all.places[at->pivot + passed];
}

// Moves the window one row down, and returns how many valid cells it gains.
INLINE int step_down(BLOCK, region all, cursor* at) {
  global const uint* centre = all.ranks + at->y++ * all.width + at->x;
  int below = 0, valid = 0;
  for (int dx = -reach; dx <= reach; ++dx) {
    const int left = centre[dx - half_width(dx) * all.width];
    const int entered = centre[dx + (half_width(dx) + 1) * all.width];
    below += (entered < at->pivot) - (left < at->pivot);
    valid += (entered < all.valid) - (left < all.valid);
  }
  at->below += below;
  return valid;
}

void make_ranked(BLOCK) {
  const region all = sorted_region(BLOCK_ARGS);
  // Workers that outnumber the columns share each column in bands.
  const int bands = max(1, workers / block_size.x);
  for (int i = worker; i < block_size.x * bands; i += workers) {
    const int x = i % block_size.x, part = i / block_size.x;
    const int top = block_size.y * part / bands, bottom = block_size.y * (part + 1) / bands;
    cursor at = {x + reach, top + reach, 0, 0};
    int count = 0;
    for (int dy = -reach; dy <= reach; ++dy) count += 2 * half_width(dy) + 1;
    for (int rank = all.valid; rank < all.cells; ++rank) count -= holds(at, all.places[rank]);

    for (int y = top; y < bottom; ++y) {
      if (y > top) count += step_down(BLOCK_ARGS, all, &at);
      const real rank = rank_among((real)count);
      real low = NAN, high = NAN;
      if (count > 0) {
        uint place = place_of(all, &at, (int)rank);
        low = value_at(place);
        if (rank > (int)rank) place = place_of(all, &at, (int)rank + 1);
        high = value_at(place);
      }
      set_cell(x, y, between(low, high, rank));
    }
  }
}

INLINE reals percentile_of_window(PIXELS) {
  if (!radius_varies) return sorts_window ? of_sorted_window(PIXEL_ARGS) : ranked(0, 0);
  reals result;
  find_quantile(result, percent, each_offset(dx, dy), band(dx, dy));
  return result;
}
