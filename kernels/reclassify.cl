//! rasterproc 1
//! about  Classes, from a table of ranges of values. A cell in no range is missing.
//! input  band "Any values"
//! param  table classes "Rows of low,high,value and perhaps a label, for low <= cell < high; the first match wins"
//! output reclassify real classes_of table "The class"
//! halo   0
//! resample nearest

#define bound(row, column) ((type_of(band))table[table_width * (row) + (column)])

real pixel(PIXEL) {
  const type_of(band) cell = band(0, 0);
  for (int row = 0; row < table_height; ++row) {
    if (cell >= bound(row, 0) && cell < bound(row, 1)) return table[table_width * row + 2];
  }
  return NAN;
}
