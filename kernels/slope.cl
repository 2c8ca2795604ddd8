//! rasterproc 1
//! about  The steepness of the ground, from each cell's 3 x 3 neighbourhood.
//! about  A cell is missing if any of its nine is missing or outside the raster.
//! input  dem "Elevation"
//! output slope float32 "Slope, in degrees or percent"
//! param  unit {degree, percent} = degree "Unit of the result"
//! param  algorithm {horn, zevenbergen_thorne} = horn "How the gradient is estimated"
//! param  z_factor float = 1 "Multiplies every height"
//! halo   1

real pixel(PIXEL) {
  const real a = dem(-1, -1), b = dem(0, -1), c = dem(1, -1);
  const real d = dem(-1, 0), /*            */ f = dem(1, 0);
  const real g = dem(-1, 1), h = dem(0, 1), i = dem(1, 1);

  // Differences come before sums: adding elevations first would lose their low bits.
  real p, q;
  if (algorithm == algorithm_horn) {
    p = ((c - a) + 2 * (f - d) + (i - g)) / (8 * cell_size.x);
    q = ((a - g) + 2 * (b - h) + (c - i)) / (8 * cell_size.y);
  } else {
    if (isnan(a + c + g + i)) return NAN;
    p = (f - d) / (2 * cell_size.x);
    q = (b - h) / (2 * cell_size.y);
  }

  const real rise = fabs(z_factor) * sqrt(p * p + q * q);
  return unit == unit_percent ? 100 * rise : degrees(atan(rise));
}
