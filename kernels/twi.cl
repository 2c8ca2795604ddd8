//! rasterproc 1
//! about  The topographic wetness index: high where much water gathers and the ground is level.
//! input  dem "Elevation"
//! output twi float32 "The logarithm of the upstream area for each metre of width, over the slope's tangent"
//! param  conditioning {breach, fill, none} = breach "How water gets out of hollows; none is for a surface that has no false ones"
//! param  routing {mfd, d8} = mfd "Whether water spreads to all lower neighbours, or takes the steepest way"
//! let    counts_cells int = routing == routing_d8 && !cells_differ
//! use    surface = breach_depressions(dem) if conditioning == conditioning_breach
//! use    surface = fill_depressions(dem) if conditioning == conditioning_fill
//! use    surface = dem if conditioning == conditioning_none
//! use    upstream = upslope_area(dem, conditioning = conditioning) if routing == routing_mfd
//! use    directions = flow_direction(surface) if routing == routing_d8
//! use    upstream = flow_accumulation(directions) if counts_cells
//! use    upstream = flow_accumulation(directions, unit = area) if routing == routing_d8 && cells_differ
//! use    steepness = slope(surface, unit = percent, compute_edges = 1)
//! halo   0

real pixel(PIXEL) {
  const real metres = sqrt(cell_size.x * cell_size.y) * metres_per_unit;
  const real per_metre = counts_cells ? upstream(0, 0) * metres : upstream(0, 0) / metres;
  return log(per_metre / fmax(steepness(0, 0) / 100, (real)0.001));
}
