//! rasterproc 1
//! about  The topographic wetness index: high where much water gathers and the ground is level.
//! input  dem "Elevation"
//! output twi float32 "The logarithm of the upstream area for each metre of width, over the slope's tangent"
//! use    filled = fill_depressions(dem)
//! use    directions = flow_direction(filled)
//! use    upstream = flow_accumulation(directions)
//! use    steepness = slope(filled, unit = percent, compute_edges = 1)
//! halo   0

real pixel(PIXEL) {
  const real metres = sqrt(cell_size.x * cell_size.y) * metres_per_unit;
  return log(upstream(0, 0) * metres / fmax(steepness(0, 0) / 100, (real)0.001));
}
