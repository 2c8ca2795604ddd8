//! rasterproc 1
//! about  Classes, from a table of ranges of values.
//! input  band "Any values"
//! param  table classes "Rows of low,high,value or of old,new, and perhaps a label"
//! param  others fallback optional "What a cell in no class gets: missing, keep or a value. By default it is missing, with a warning"
//! output reclassify real classes_of table "The class"
//! halo   0
//! resample nearest

#define bound(row, column) ((type_of(band))table[table_width * (row) + (column)])

real pixel(PIXEL) {
  const type_of(band) cell = band(0, 0);
  int ends_here = -1;  // the first row whose high the cell equals
  for (int row = 0; row < table_height; ++row) {
    if (cell >= bound(row, 0) && cell < bound(row, 1)) return table[table_width * row + 2];
    if (cell == bound(row, 1) && ends_here < 0) ends_here = row;
  }
  if (ends_here >= 0) return table[table_width * ends_here + 2];
  return others_keeps ? band(0, 0) : others;
}
