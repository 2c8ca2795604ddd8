//! rasterproc 1
//! about  Uses the summaries of the built-in summaries.h other than the mean.
//! input  band "Any values"
//! output summarised real "From the window's summary"
//! param  keep {sum, extremes, spread} = extremes "What to summarise"
//! param  reach int = 2 "How far the window reaches"
//! param  diamond bool "Instead of a square"
//! let    is_square int = !diamond
//! let    keeps_sum int = keep == keep_sum
//! let    keeps_mean int = 0
//! let    keeps_extremes int = keep == keep_extremes
//! let    keeps_spread int = keep == keep_spread
//! halo   reach

#define half_width(dy) (diamond ? reach - (int)abs(dy) : reach)

#include "summaries.h"

reals pixel(PIXELS) {
  const summary all = summarise(PIXEL_ARGS, the_window);
  if (keeps_sum) return all.total + all.count;
  if (keeps_extremes) return 2 * all.high - all.low;
  const reals mean = all.total / all.count;
  return all.pivot + mean + (all.squares / all.count - mean * mean);
}
