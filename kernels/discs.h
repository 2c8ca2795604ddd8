//! rasterproc 1
//! let    levels int = is_square || radius_varies ? 0 : (reach >= 7) + (reach >= 14) + (reach >= 40) + (reach >= 150)
//! table  squares int2 [levels > 0 ? 4 * reach + (reach / 81 + 9)**2 : 1]
//! table  squares_before int [6]
//! pass   of_3 layers fields halo 1 if levels >= 1
//! pass   of_9 layers fields halo 3 if levels >= 2
//! pass   of_27 layers fields halo 9 if levels >= 3
//! pass   of_81 layers fields halo 27 if levels >= 4

// The sums or the extremes of a circle, at a cost that grows as the radius does.
//
// A circle is paved with squares of 81, 27, 9, 3 and 1 cells across, each where no larger one fits.
// Nine squares make one of the next level, so a pass for each level summarises its square at every cell.
//
// Include summaries.h first, with `runs_pay` 0 for a circle, and call pave_circle in `setup`.

INLINE summary square_at(PIXELS, int level, int dx, int dy) {
  if (level == 0) return of_cell(band(dx, dy));
  if (level == 1) return stored(of_3, dx, dy);
  if (level == 2) return stored(of_9, dx, dy);
  return level == 3 ? stored(of_27, dx, dy) : stored(of_81, dx, dy);
}

INLINE summary nine_squares(PIXELS, int level, int side, reals pivot) {
  summary all = of_nothing(pivot);
  for (int dy = -side; dy <= side; dy += side) {
    for (int dx = -side; dx <= side; dx += side) merge(&all, square_at(PIXEL_ARGS, level, dx, dy));
  }
  return all;
}

INLINE reals from_nine(PIXELS, int level, int side) {
  const summary all = nine_squares(PIXEL_ARGS, level, side, (reals)0);
  const reals mean = or_zero(all.total / all.count);
  return store(PIXEL_ARGS, keeps_spread ? nine_squares(PIXEL_ARGS, level, side, mean) : all);
}

reals make_of_3(PIXELS) { return from_nine(PIXEL_ARGS, 0, 1); }
reals make_of_9(PIXELS) { return from_nine(PIXEL_ARGS, 1, 3); }
reals make_of_27(PIXELS) { return from_nine(PIXEL_ARGS, 2, 9); }
reals make_of_81(PIXELS) { return from_nine(PIXEL_ARGS, 3, 27); }

// How many squares fit in a row of them, from the middle one to either end.
static int squares_in_row(SETUP, int side, int row) {
  const int edge = row * side + side / 2;
  return edge <= reach ? (half_width(edge) + side / 2 + 1) / side : 0;
}

// Lists a quarter of the paving, level by level, without the square in the middle.
static void pave_circle(SETUP) {
  for (int level = 0, side = 1, count = 0; levels > 0 && level <= levels; ++level, side *= 3) {
    for (int row = 0; row * side <= reach; ++row) {
      const int larger = level < levels ? squares_in_row(SETUP_ARGS, 3 * side, (row + 1) / 3) : 0;
      for (int column = max(3 * larger - 1, 1); column < squares_in_row(SETUP_ARGS, side, row); ++column) {
        squares[count++] = (int2)(column, row) * side;
      }
    }
    squares_before[level + 1] = count;
  }
}

// The other quarters are the first, turned.
INLINE void merge_level(PIXELS, summary* all, int level) {
  for (int i = squares_before[level]; level <= levels && i < squares_before[level + 1]; ++i) {
    const int dx = squares[i].x, dy = squares[i].y;
    summary four = of_nothing(all->pivot);
    four.count = four.total = -(reals)0;  // adding -0, unlike 0, takes no instruction
    merge(&four, square_at(PIXEL_ARGS, level, dx, dy));
    merge(&four, square_at(PIXEL_ARGS, level, -dy, dx));
    merge(&four, square_at(PIXEL_ARGS, level, -dx, -dy));
    merge(&four, square_at(PIXEL_ARGS, level, dy, -dx));
    merge(all, four);
  }
}

// The count and total that merge_level() gives for the single cells, which are most of the paving,
// in a quarter of the steps. The total is NaN if one is missing.
INLINE summary unbroken_rim(PIXELS, reals pivot) {
  summary all = of_nothing(pivot);
  for (int i = 0; i < squares_before[1]; ++i) {
    const int dx = squares[i].x, dy = squares[i].y;
    all.total += (band(dx, dy) - pivot) + (band(-dy, dx) - pivot) + (band(-dx, -dy) - pivot) + (band(dy, -dx) - pivot);
  }
  all.count = 4 * squares_before[1];
  return all;
}

// The small squares come first, so that their sums are not lost in rounding a large one.
INLINE summary paved_circle(PIXELS, reals pivot, bool only_sums) {
  summary all = only_sums ? unbroken_rim(PIXEL_ARGS, pivot) : of_nothing(pivot);
  if (!only_sums || any_cell(all.total != all.total)) {
    all = of_nothing(pivot);
    merge_level(PIXEL_ARGS, &all, 0);
  }
  merge_level(PIXEL_ARGS, &all, 1);
  merge_level(PIXEL_ARGS, &all, 2);
  merge_level(PIXEL_ARGS, &all, 3);
  merge_level(PIXEL_ARGS, &all, 4);
  merge(&all, square_at(PIXEL_ARGS, levels, 0, 0));
  return all;
}

// The mean is taken about that of the middle square. So a lake stays level, without the cost of
// finding its extremes.
INLINE reals mean_of_circle(PIXELS) {
  const summary middle = square_at(PIXEL_ARGS, levels, 0, 0), all = paved_circle(PIXEL_ARGS, middle.pivot, true);
  const reals mean = all.pivot + all.total / all.count;
  if (!any_cell(middle.count == 0)) return mean;
  return middle.count == 0 ? mean_of(paved_circle(PIXEL_ARGS, (reals)0, false)) : mean;
}

INLINE summary summarise_circle(PIXELS) {
  const summary first = paved_circle(PIXEL_ARGS, (reals)0, keeps_sum);
  return keeps_spread ? paved_circle(PIXEL_ARGS, or_zero(first.total / first.count), false) : first;
}
