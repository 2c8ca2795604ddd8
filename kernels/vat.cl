//! rasterproc 1
//! about  Relief for archaeologists: shade, slope, openness and sky view in one grey picture.
//! about  It is the "visualisation for archaeological topography" of Kokalj and Somrak (2019).
//! input  dem "Elevation"
//! output vat float32 "Brightness, from 0 to 1"
//! param  preset {general, flat, steep} = general "The kind of terrain"
//! let    is_flat int = preset == preset_flat
//! let    is_steep int = preset == preset_steep
//! use    sky, openness = svf(dem, radius = is_flat ? 20 : 10, min_radius = is_flat ? 8 : 1)
//! use    slope = slope(dem, algorithm = zevenbergen_thorne, compute_edges = 1)
//! use    shade = hillshade(dem, altitude = is_flat ? 15 : is_steep ? 55 : 35, algorithm = zevenbergen_thorne, compute_edges = 1)
//! halo   0

#define by_preset(general, flat, steep) (is_flat ? flat : is_steep ? steep : general)

static inline real stretch(real value, real low, real high) {
  const real share = (value - low) / (high - low);
  return share < 0 ? 0 : share > 1 ? 1 : share;
}

real pixel(PIXEL) {
  const real light = (shade(0, 0) - 1) / 254;
  const real steepness = stretch(slope(0, 0), 0, by_preset(50, 15, 60));
  const real open = stretch(openness(0, 0), by_preset(68, 85, 55), by_preset(93, 93, 95));
  const real view = stretch(sky(0, 0), by_preset(0.7, 0.9, 0.55), 1);

  const real base = (light + 1 - steepness) / 2;
  const real overlay = base <= 0.5 ? 2 * base * open : 1 - 2 * (1 - base) * (1 - open);
  return overlay * (0.75 + 0.25 * view);
}
