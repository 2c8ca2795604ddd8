//! rasterproc 1
//! about  How much each cell stands out at three scales: broad in red, middle in green, fine in blue.
//! about  It is the "multiscale topographic position" of Lindsay, Cockburn and Russell (2015).
//! input  dem "Elevation"
//! picture "The colours"
//! param  lightness float = 1.2 in (0, 100] "Larger values give a lighter picture"
//! pass   short_runs layers 6 halo 5
//! pass   small_blocks layers 3 halo 5, 0
//! pass   long_runs layers 6 halo 45
//! pass   tall_blocks layers 3 halo 0, 45
//! pass   large_blocks layers 3 halo 45, 0
//! halo   551, 546

// A square of radius 5k or 50k is k x k blocks of 10 or 100 cells across, with one more row and one
// more column through them, which are made of runs. Passes summarise each block and run. Squares
// grow by rings of blocks, so that the odd k share their work, as do the even. A run or block of
// `size` cells reaches size / 2 back from its place.

#include "reals.h"

// Some cells, by the sums of their differences from `pivot`.
typedef struct {
  reals count, pivot, total, squares;
} moments;

// Some cells, by their mean and their squared differences from that.
typedef struct {
  reals count, mean, squares;
} summary;

INLINE summary summary_of(reals count, reals mean, reals squares) {
  const summary made = {count, mean, squares};
  return made;
}

enum shape { across, down, block, tall };

#define three(pass, a, b, c) summary_of(layer(pass, a, dx, dy), layer(pass, b, dx, dy), layer(pass, c, dx, dy))

INLINE summary piece(PIXELS, int size, enum shape shape, int dx, int dy) {
  if (size == 1) return summary_of(one_if(dem(dx, dy) == dem(dx, dy)), dem(dx, dy), (reals)0);
  if (shape == tall) return three(tall_blocks, 0, 1, 2);
  if (shape == block) return size == 10 ? three(small_blocks, 0, 1, 2) : three(large_blocks, 0, 1, 2);
  if (shape == across) return size == 10 ? three(short_runs, 0, 1, 2) : three(long_runs, 0, 1, 2);
  return size == 10 ? three(short_runs, 3, 4, 5) : three(long_runs, 3, 4, 5);
}

static inline void merge(moments* all, summary part) {
  const reals shift = or_zero(part.mean - all->pivot);
  all->count += part.count;
  all->total += part.count * shift;
  all->squares += part.squares + part.count * shift * shift;
}

static inline void merge_cell(moments* all, reals value) {
  const reals shift = or_zero(value - all->pivot);
  all->count += one_if(value == value);
  all->total += shift;
  all->squares += shift * shift;
}

// Summarises `length` cells along `way` from pieces that are each `step` long. The pivot is one of
// their means, so that level ground has no spread at all.
INLINE summary joined(PIXELS, int size, enum shape shape, int2 way, int step, int length) {
  moments all = {(reals)0, (reals)-INFINITY, (reals)0, (reals)0};
#define each_piece for (int at = step / 2 - length / 2; at < length - length / 2; at += step)
#define this_piece piece(PIXEL_ARGS, size, shape, at * way.x, at * way.y)
  each_piece all.pivot = higher(all.pivot, this_piece.mean);
  each_piece merge(&all, this_piece);
  const reals offset = all.total / all.count;
  return summary_of(all.count, all.pivot + offset, higher((reals)0, all.squares - all.total * offset));
}

INLINE reals store(PIXELS, summary first, summary second) {
  set_layer(1, first.mean);
  set_layer(2, first.squares);
  set_layer(3, second.count);
  set_layer(4, second.mean);
  set_layer(5, second.squares);
  return first.count;
}

INLINE reals runs(PIXELS, int from, int size) {
  return store(PIXEL_ARGS, joined(PIXEL_ARGS, from, across, (int2)(1, 0), from, size),
               joined(PIXEL_ARGS, from, down, (int2)(0, 1), from, size));
}

INLINE reals blocks(PIXELS, int size, enum shape shape, int2 way, int step, int length) {
  const summary all = joined(PIXEL_ARGS, size, shape, way, step, length);
  return store(PIXEL_ARGS, all, all);
}

reals make_short_runs(PIXELS) { return runs(PIXEL_ARGS, 1, 10); }
reals make_small_blocks(PIXELS) { return blocks(PIXEL_ARGS, 10, down, (int2)(1, 0), 1, 10); }
reals make_long_runs(PIXELS) { return runs(PIXEL_ARGS, 10, 100); }
reals make_tall_blocks(PIXELS) { return blocks(PIXEL_ARGS, 10, block, (int2)(0, 1), 10, 100); }
reals make_large_blocks(PIXELS) { return blocks(PIXEL_ARGS, 10, tall, (int2)(1, 0), 10, 100); }

INLINE reals deviation(moments all) {
  const reals offset = all.total / all.count;
  return fabs(offset) / sqrt(higher((reals)0, all.squares / all.count - offset * offset));
}

// The largest |DEV| in the squares of radius 1 to 5.
INLINE reals fine_deviation(PIXELS) {
  moments all = {(reals)1, dem(0, 0), (reals)0, (reals)0};
  reals most = 0;
  for (int ring = 1; ring <= 5; ++ring) {
    for (int along = -ring; along < ring; ++along) {
      merge_cell(&all, dem(along, -ring));
      merge_cell(&all, dem(ring, along));
      merge_cell(&all, dem(-along, ring));
      merge_cell(&all, dem(-ring, -along));
    }
    most = higher(most, deviation(all));
  }
  return most;
}

// The same in the squares of every other k up to 10, from `first`. The row and column pass through
// the centre for an even k, and otherwise half a block from it.
INLINE reals most_deviation(PIXELS, int size, int first) {
  const int cross = first % 2 * size / 2;
  moments all = {(reals)0, dem(0, 0), (reals)0, (reals)0};
  merge_cell(&all, dem(cross, cross));
  reals most = 0;
  for (int k = first; k <= 10; k += 2) {
    const int low = (1 - k) * size / 2, high = 1 - low;
    for (int out = low; out <= (k > 1 ? high : low); out += high - low) {
      merge(&all, piece(PIXEL_ARGS, size, across, out, cross));
      merge(&all, piece(PIXEL_ARGS, size, down, cross, out));
      for (int i = 0; i < k; ++i) {
        const int along = low + i * size + (low + i * size > cross);
        merge(&all, piece(PIXEL_ARGS, size, block, along, out));
        if (i > 0 && i < k - 1) merge(&all, piece(PIXEL_ARGS, size, block, out, along));
      }
    }
    most = higher(most, deviation(all));
  }
  return most;
}

#define wide_deviation(size) fmax(most_deviation(PIXEL_ARGS, size, 1), most_deviation(PIXEL_ARGS, size, 2))
#define brightness(deviation) (255 * (1 - exp(-lightness * (deviation))))

reals pixel(PIXELS) {
  return rgba(brightness(wide_deviation(100)), brightness(wide_deviation(10)), brightness(fine_deviation(PIXEL_ARGS)), (reals)255);
}
