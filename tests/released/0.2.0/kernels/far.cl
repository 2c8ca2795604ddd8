//! rasterproc 1
//! about  Reads coarser levels of an input and of a used output.
//! input  dem "Elevation"
//! output near real "From level 1, between cells"
//! output wide real "From level 2 of the used output"
//! output ray real "The sum along a ray, which ends at the raster's edge"
//! use    rise = "lean.cl"(dem, gain = 2)
//! levels dem 2 halo 8 / 2**level + 1
//! levels rise 2 halo 3, 2
//! halo   0

real pixel(PIXEL) {
  set_output(wide, coarse(rise, 2, -3, 1));
  real sum = isnan(coarse(dem, 3, 0, 0)) ? 0 : 1000;
  for (int step = 1; step <= 2 && step <= steps_inside(3, 0); ++step) {
    const real mean = coarse(dem, 2, 3 * step, 0);
    if (!isnan(mean)) sum += mean;
  }
  set_output(ray, sum);
  return coarse(dem, 1, 2.25, -1.25);
}
