//! rasterproc 1
//! about  All that a kernel is told of where its cell lies, and the functions that come inline.
//! input  dem "Elevation"
//! output place real "From the position and the raster's size"
//! output size real "From the cell's size and the unit"
//! output ways real "From the directions of rows and columns"
//! output tabled real "The same facts, as the setup sees them"
//! output maths real "A sum of functions"
//! table  facts real2 [2]
//! resample nearest
//! halo   1, 0
//! edge   clamp

void setup(SETUP) {
  facts[0] = cell_size * metres_per_unit;
  facts[1] = grid_right + 2 * grid_down;
}

real pixel(PIXEL) {
  const real2 cell = cell_size;
  set_output(size, cell.x + 3 * cell.y + 10 * metres_per_unit);
  set_output(ways, grid_right.x + 2 * grid_right.y + 4 * grid_down.x + 8 * grid_down.y);
  set_output(tabled, facts[0].x + 3 * facts[0].y + 5 * facts[1].x + 7 * facts[1].y);
  const real t = dem(1, 0) / 128;
  set_output(maths, atan(t) + atan2(t, 0.5) + asin(t) + 2 * acos(t) + hypot(t, 0.5f) + log(t) + log2(t) +
                        log10(t) + pow(t, 1.5) + sin(t) + cos(t) + tan(t) + sqrt(t) + exp(t) + fma(t, t, t));
  return position.x + 20 * position.y + raster_size.x - 2 * raster_size.y;
}
