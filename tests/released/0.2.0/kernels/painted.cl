//! rasterproc 1
//! about  A picture, from an interval and a ramp.
//! input  dem "Elevation"
//! picture "The share of the interval, and the colour of the stop below"
//! param  span interval of dem "What the percentages stand for"
//! param  colours ramp = viridis over span "The stops"
//! halo   0

real pixel(PIXEL) {
  const type_of(dem) here = dem(0, 0);
  int stop = 0;
  while (stop < colours_height - 2 && (type_of(dem))colours[(stop + 1) * colours_width] <= here) ++stop;
  const int row = stop * colours_width, for_missing = (colours_height - 1) * colours_width;
  const real share = (here - span[0]) / (span[1] - span[0]);
  return rgba(250 * share, (colours[row + 1] + colours[row + 2] + colours[row + 3]) / 3,
              100 * colours_kind + fmax(colours[for_missing + 3], 0) / 5, colours[row + 4]);
}
