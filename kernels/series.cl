//! rasterproc 1
//! about  A statistic of each cell's valid values in a stack of layers, such as dates.
//! input  values stack at times "The layers"
//! param  stat {mean, count, sum, min, max, range, stddev, median, percentile, argmin, argmax, first, last, trend, mode} several = mean "The statistic, or several with commas between them"
//! param  percentile float = 50 in [0, 100] "Which percentile, for that statistic"
//! let    is_position int = stat == stat_argmin || stat == stat_argmax
//! let    is_rank int = stat == stat_median || stat == stat_percentile
//! let    kept int = (is_rank || stat == stat_mode) && values_layers <= 256 ? values_layers : 1
//! require percentile == 50 || stat == stat_percentile || stat_is_one_of_several "a percentile needs the statistic 'percentile'"
//! output series real unit_of values if !(is_position || stat == stat_count || stat == stat_trend) "The statistic"
//! halo   0
//! resample mode if stat == stat_mode
//! resample nearest if is_position || stat == stat_first || stat == stat_last

#include "quantile.h"

#define each_layer(i) for (int i = 0; i < values_layers; ++i)

// The search reads each value many times, so all but the deepest stacks are copied near at hand.
INLINE reals by_rank(PIXELS, real percent) {
  reals copy[kept], result;
  for (int i = 0; i < kept; ++i) copy[i] = values(i, 0, 0);
  find_quantile(result, percent, each_layer(i), kept > 1 ? copy[i] : values(i, 0, 0));
  return result;
}

// The commonest value, and the least of a tie.
INLINE reals commonest(PIXELS) {
  reals copy[kept], result = NAN, most = 0;
  for (int i = 0; i < kept; ++i) copy[i] = values(i, 0, 0);
  each_layer(i) {
    const reals value = kept > 1 ? copy[i] : values(i, 0, 0);
    reals count = 0;
    for (int j = i; j < values_layers; ++j) count += one_if(value == (kept > 1 ? copy[j] : values(j, 0, 0)));
    result = count > most || (count == most && value < result) ? value : result;
    most = higher(most, count);
  }
  return result;
}

// The spread, or the slope against time, from the differences to the means.
INLINE reals about_means(PIXELS, reals count, reals first, reals mean_offset, reals mean_time) {
  reals products = 0, squares = 0;
  each_layer(i) {
    const reals rise = (values(i, 0, 0) - first) - mean_offset;
    const reals run = rise == rise ? times[i] - mean_time : (reals)0;
    products += or_zero(rise) * (stat == stat_trend ? run : or_zero(rise));
    squares += run * run;
  }
  return stat == stat_trend ? products / squares : sqrt(products / count);
}

reals pixel(PIXELS) {
  if (stat == stat_mode) return commonest(PIXEL_ARGS);
  if (is_rank) return by_rank(PIXEL_ARGS, stat == stat_median ? 50 : percentile);

  reals count = 0, sum = 0, offsets = 0, moments = 0, first = NAN, last = NAN;
  reals low = INFINITY, high = -INFINITY, low_at = NAN, high_at = NAN;
  each_layer(i) {
    const reals value = values(i, 0, 0);
    first = first == first ? first : value;
    last = value == value ? value : last;
    count += one_if(value == value);
    moments += one_if(value == value) * times[i];
    sum += or_zero(value);
    offsets += or_zero(value - first);  // small, so that large values with little spread keep their digits
    low_at = value < low ? (reals)(i + 1) : low_at;
    high_at = value > high ? (reals)(i + 1) : high_at;
    low = lower(low, value);
    high = higher(high, value);
  }
  switch (stat) {
    case stat_count: return count;
    case stat_sum: return count > 0 ? sum : (reals)NAN;
    case stat_mean: return first + offsets / count;
    case stat_min: return low;
    case stat_max: return high;
    case stat_range: return high - low;
    case stat_argmin: return low_at;
    case stat_argmax: return high_at;
    case stat_first: return first;
    case stat_last: return last;
    default: return about_means(PIXEL_ARGS, count, first, offsets / count, moments / count);
  }
}
