//! rasterproc 1
//! about  Mixes two inputs by parameters of every type.
//! about  Each output depends on other parameters, so a wrong one can be told.
//! input  dem "Elevation"
//! input  cover missing_ok "Missing in other places"
//! param  count int = 2 in [1, 4] "Sizes an array"
//! param  doubled bool "False unless it is given"
//! param  shifted bool = true "True unless it is declined"
//! param  scale {metre, foot} = metre "A choice of words, and a unit"
//! param  ways {4, 8} = 4 "A choice of numbers"
//! param  gain float in (0, inf) "Required"
//! param  reach distance = 1 in [0, 5) "In cells or a length"
//! param  weights matrix "Text or a file"
//! param  tile float = 0.25 "Named like an option of the program"
//! output weighted real unit_of dem "By the matrix"
//! output counted float32 nodata -1 unit "degree" "By the int and the bools"
//! output chosen float64 unit_of scale "By the choices"
//! output measured real "By the floats and the distance"
//! output unset real "Never set, so missing"
//! let    whole int = reach + 0.75
//! let    turn float = sin(pi / ways) * whole**2
//! require count <= ways - 1 "there must be more ways than the count"
//! private 64 * count
//! halo   max(whole, weights_width / 2 - 0.5), 5 / 2
//! edge   mirror

#include "beside.h"

real pixel(PIXEL) {
  real column[count], sum = 0;
  for (int i = 0; i < count; ++i) column[i] = dem(0, i + 1 - count);
  for (int i = 0; i < count; ++i) sum += (i + 1) * column[i];
#if doubled
  sum *= 2;
#endif
  set_output(counted, sum + (shifted ? 100 : 0));
  set_output(chosen, (scale == scale_foot) + 2 * (scale == scale_metre) + 10 * ways +
                         (isnan(cover(0, 0)) ? -100 : cover(0, 0)));
  set_output(measured, gain * dem(whole, HALO_Y) + reach + turn + tile + lifted(PIXEL_ARGS, HALO_X));

  real total = 0;
  for (int row = 0; row < weights_height; ++row)
    for (int i = 0; i < weights_width; ++i)
      total += weights[row * weights_width + i] * dem(i - weights_width / 2, row - weights_height / 2);
  return total;
}
