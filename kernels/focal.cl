//! rasterproc 1
//! about  A statistic of the valid cells round each cell.
//! input  band missing_ok if fill "Any values"
//! output focal real unit_of band "The statistic"
//! param  stat {mean, sum, min, max, range, stddev, median, mode, percentile} = mean "The statistic"
//! param  radius distance = 1 in [0, 10000] "How far the window reaches from its centre"
//! param  shape {square, circle} = square "The window's shape"
//! param  percentile float = 50 in [0, 100] "Which percentile, for that statistic"
//! param  fill bool "Give a missing cell the statistic too"
//! let    reach int = radius
//! let    reach_squared int = radius * radius
//! let    is_square int = shape == shape_square && !radius_varies
//! let    keeps_sum int = stat == stat_sum
//! let    keeps_mean int = stat == stat_mean
//! let    keeps_extremes int = stat == stat_min || stat == stat_max || stat == stat_range
//! let    keeps_spread int = stat == stat_stddev
//! let    runs_pay int = (is_square || radius_varies) && reach > (keeps_mean ? 6 : 12)
//! let    wants_median int = stat == stat_median
//! let    wants_percentile int = wants_median || stat == stat_percentile
//! let    percent float = percentile
//! let    wants_mode int = stat == stat_mode
//! require percentile == 50 || stat == stat_percentile "a percentile needs the statistic 'percentile'"
//! require reach <= 500 || !(wants_mode || wants_percentile) "the radius of a median, a percentile or a mode may be 500 cells at most"
//! table  half_chords int [reach + 1]
//! halo   reach
//! any_grid
//! resample mode if wants_mode

#define even_half_width(dy) (is_square ? (int)reach : half_chords[abs(dy)])
#define half_width(dy) \
  (radius_varies ? half_width_within(cells_of(radius), shape == shape_circle, dy) : even_half_width(dy))
#define each_offset(dx, dy)                \
  for (int dy = -reach; dy <= reach; ++dy) \
    for (int dx = -half_width(dy), last = -dx; dx <= last; ++dx)

#include "windows.h"
#include "percentiles.h"
#include "ranks.h"
#include "summaries.h"
#include "discs.h"

void setup(SETUP) {
  for (int dy = 0, dx = reach; dy <= reach; ++dy) {
    while (dx * dx + dy * dy > reach_squared) --dx;
    half_chords[dy] = dx;
  }
  pave_circle(SETUP_ARGS);
}

reals pixel(PIXELS) {
  if (stat == stat_mode) return mode(0, 0);
  if (wants_percentile) return percentile_of_window(PIXEL_ARGS);
  if (stat == stat_mean && levels > 0) return mean_of_circle(PIXEL_ARGS);

  const summary all = levels > 0 ? summarise_circle(PIXEL_ARGS) : summarise(PIXEL_ARGS, the_window);
  if (stat == stat_mean) return mean_of(all);
  if (stat == stat_sum) return all.count > 0 ? all.total : (reals)NAN;
  if (stat == stat_min) return all.low;
  if (stat == stat_max) return all.high;
  if (stat == stat_range) return all.high - all.low;
  const reals offset = all.total / all.count;
  const reals spread = sqrt(higher((reals)0, all.squares / all.count - offset * offset));
  return all.count > 0 ? spread : (reals)NAN;
}
