//! rasterproc 1
//! about  The rise toward the right, times a gain.
//! input  dem missing_ok "Elevation"
//! output rise real unit_of dem "To the right"
//! output fall float32 unit "step" "The opposite"
//! param  gain float = 1 in (0, 100] "A factor"
//! param  span int = 1 "How many cells to look"
//! param  negated bool "Changes the sign"
//! param  side {right, left} = right "Where to look"
//! halo   span, 0

real pixel(PIXEL) {
  const real step = gain * (dem(side == side_left ? -span : span, 0) - dem(0, 0));
  set_output(fall, -step);
  return negated ? -step : step;
}
