//! rasterproc 1
//! about  How much each cell stands out at three scales: broad in red, middle in green, fine in blue.
//! about  It is the "multiscale topographic position" of Lindsay, Cockburn and Russell (2015).
//! input  dem "Elevation"
//! picture "The colours"
//! param  lightness float = 1.2 in (0, 100] "Larger values give a lighter picture"
//! pass   short_runs layers 6 halo 2
//! pass   small_blocks layers 3 halo 2, 0
//! pass   long_runs layers 6 halo 23
//! pass   large_blocks layers 3 halo 25, 0
//! halo   528, 501

// A square grows by rings. It is its centre, four arms made of runs of cells, and four quarters
// made of blocks, each of which a pass has summarised: in fives up to a radius of 50, and in
// fifties beyond. A run or block of `size` cells reaches size / 2 back from its place.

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

enum shape { across, down, block };

#define three(pass, a, b, c) summary_of(layer(pass, a, dx, dy), layer(pass, b, dx, dy), layer(pass, c, dx, dy))

INLINE summary piece(PIXELS, int size, enum shape shape, int dx, int dy) {
  if (size == 1) return summary_of(one_if(dem(dx, dy) == dem(dx, dy)), dem(dx, dy), (reals)0);
  if (shape == block) return size == 5 ? three(small_blocks, 0, 1, 2) : three(large_blocks, 0, 1, 2);
  if (shape == across) return size == 5 ? three(short_runs, 0, 1, 2) : three(long_runs, 0, 1, 2);
  return size == 5 ? three(short_runs, 3, 4, 5) : three(long_runs, 3, 4, 5);
}

static inline void merge(moments* all, summary part) {
  const reals shift = or_zero(part.mean - all->pivot);
  all->count += part.count;
  all->total += part.count * shift;
  all->squares += part.squares + part.count * shift * shift;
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

INLINE reals blocks(PIXELS, int size) {
  const summary all = joined(PIXEL_ARGS, size, down, (int2)(1, 0), 1, size);
  return store(PIXEL_ARGS, all, all);
}

reals make_short_runs(PIXELS) { return runs(PIXEL_ARGS, 1, 5); }
reals make_small_blocks(PIXELS) { return blocks(PIXEL_ARGS, 5); }
reals make_long_runs(PIXELS) { return runs(PIXEL_ARGS, 5, 50); }
reals make_large_blocks(PIXELS) { return blocks(PIXEL_ARGS, 50); }

// Where the piece lies that is the `index`th from the centre, from 0, on the side -1 or 1.
INLINE int place(int size, int side, int index) {
  return side > 0 ? 1 + index * size + size / 2 : size / 2 - (index + 1) * size;
}

// The largest |DEV| in the squares whose radius is 1 to `rings` times `size`.
INLINE reals most_deviation(PIXELS, int size, int rings) {
  moments all = {(reals)1, dem(0, 0), (reals)0, (reals)0};
  reals most = 0;
  for (int ring = 0; ring < rings; ++ring) {
    for (int side = -1; side <= 1; side += 2) {
      const int out = place(size, side, ring);
      merge(&all, piece(PIXEL_ARGS, size, across, out, 0));
      merge(&all, piece(PIXEL_ARGS, size, down, 0, out));
      for (int along = -ring - 1; along <= ring; ++along) {
        const int index = along < 0 ? -along - 1 : along, at = place(size, along < 0 ? -1 : 1, index);
        merge(&all, piece(PIXEL_ARGS, size, block, at, out));
        if (index < ring) merge(&all, piece(PIXEL_ARGS, size, block, out, at));
      }
    }
    const reals offset = all.total / all.count;
    most = higher(most, fabs(offset) / sqrt(higher((reals)0, all.squares / all.count - offset * offset)));
  }
  return most;
}

#define brightness(size, rings) (255 * (1 - exp(-lightness * most_deviation(PIXEL_ARGS, size, rings))))

reals pixel(PIXELS) { return rgba(brightness(50, 10), brightness(5, 10), brightness(1, 5), (reals)255); }
