//! rasterproc 1
//! about  One step of a diffusion that evens out noise and keeps edges. Give it --repeat, such as 20.
//! input  dem "Elevation, or any other quantity"
//! output smooth real unit_of dem "The smoother surface"
//! param  contrast float = 0.3 in (0, inf) "A rise to the next cell of well over this is an edge, and stays; in the values' unit"
//! let    sharpness float = 1 / contrast
//! halo   1

// After Perona and Malik (1990), doi:10.1109/34.56205. What one cell gains its neighbour loses, so the volume stays.

// Nothing flows to or from a missing cell.
static inline real flow(real rise, real per_contrast) {
  const real share = rise * per_contrast;
  return fabs(share) < 8 ? rise * exp(-share * share) : 0;
}

real pixel(PIXEL) {
  const real own = dem(0, 0);
  return own + 0.2 * ((flow(dem(-1, 0) - own, sharpness) + flow(dem(1, 0) - own, sharpness)) +
                      (flow(dem(0, -1) - own, sharpness) + flow(dem(0, 1) - own, sharpness)));
}
