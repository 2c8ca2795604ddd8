//! rasterproc 1
//! about  Takes a length on any grid.
//! input  dem "Elevation"
//! output here real "The length in cells, at this cell"
//! output most real "The most that it is, and what was given"
//! output tabled real "What setup saw"
//! output ground real "The cell's size and direction"
//! param  span distance = 2 "How far"
//! any_grid
//! table  seen real2 [1]
//! halo   span_x, span_y

void setup(SETUP) { seen[0] = cells_of(span) + (real2)(cell_size.x > 0, 0); }

real pixel(PIXEL) {
  set_output(most, span + 2 * span_x + 3 * span_y + 10 * span_varies + span_metres / 1000 + 20 * TRUE_GROUND);
  set_output(tabled, seen[0].x + 2 * seen[0].y);
  set_output(ground, log(cell_size.x * cell_size.y) + grid_right.y);
  return cells_of(span).x + 2 * cells_of(span).y;
}
