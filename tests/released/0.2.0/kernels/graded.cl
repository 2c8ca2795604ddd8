//! rasterproc 1
//! about  Takes classes and a list.
//! input  dem "Elevation"
//! input  cover "Classes"
//! param  grades classes "Rows of low, high and value"
//! output grade real classes_of grades "The value of the first row that holds the height"
//! output kept like cover "The cover, if it is listed"
//! param  keep list "The classes to keep"
//! halo   0

real pixel(PIXEL) {
  for (int i = 0; i < keep_width; ++i)
    if (cover(0, 0) == keep[i]) set_output(kept, cover(0, 0));
  const type_of(dem) here = dem(0, 0);
  for (int row = 0; row < grades_height * grades_width; row += grades_width)
    if ((type_of(dem))grades[row] <= here && here < (type_of(dem))grades[row + 1]) return grades[row + 2];
  return NAN;
}
