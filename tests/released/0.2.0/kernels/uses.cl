//! rasterproc 1
//! about  Uses built-in kernels and a file, with each kind of argument.
//! input  dem "Elevation"
//! output steep real "The slope of the smoothed ground"
//! output below real "A third output"
//! output leaning real "From a file"
//! output weighted real "With a matrix that is passed on"
//! output skipped real "1, since that kernel does not run"
//! param  smoothing distance = 2m "Passed on as it was given"
//! param  unit {degree, percent} = degree "Passed on"
//! param  taps matrix "Passed on"
//! param  reach int = 1 "Part of an expression"
//! param  rugged bool "Whether to use tri"
//! let    twice int = 2 * reach
//! any_grid
//! use    smooth = gaussian(dem, sigma = smoothing)
//! use    steepness = slope(smooth, unit = unit, algorithm = zevenbergen_thorne)
//! use    _, _, under = svf(dem, radius = twice + 1, directions = 4)
//! use    _, fall = "lean.cl"(smooth, gain = reach / 4, side = left)
//! use    sum = convolve(dem, weights = taps)
//! use    rough = tri(dem) if rugged
//! halo   1, 0

real pixel(PIXEL) {
  set_output(below, under(0, 0));
  set_output(leaning, fall(1, 0));
  set_output(weighted, sum(0, 0));
  set_output(skipped, isnan(rough(0, 0)));
  return steepness(0, 0);
}
