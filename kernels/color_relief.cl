//! rasterproc 1
//! about  A colour picture, from a ramp of colours for values.
//! input  band missing_ok "Elevation, or any values"
//! picture "The colours"
//! param  range interval of band "What 0% and 100% of the ramp stand for"
//! param  ramp ramp = terrain over range "terrain, viridis, magma, red_blue, grey, or a colour file of gdaldem, QGIS or GMT"
//! param  steps bool "Take the colour at or below each value, without blending"
//! param  shade bool "Multiply the colours by a hillshade"
//! param  variant {regular, combined, multidirectional, igor} = regular "The hillshade's way of shading"
//! param  z_factor float = 1 "Multiplies every height for the hillshade"
//! let    stops int = ramp_height - 1
//! use    light = hillshade(band, compute_edges = 1, variant = variant, z_factor = z_factor) if shade
//! halo   0

enum { interpolated, discrete, exact };  // ramp_kind, as in QGIS

#define value_at(stop) ((type_of(band))ramp[ramp_width * (stop)])
#define part_at(stop, part) ramp[ramp_width * (stop) + 1 + (part)]

real pixel(PIXEL) {
  const type_of(band) value = band(0, 0);
  if (isnan(value)) return rgba(part_at(stops, 0), part_at(stops, 1), part_at(stops, 2), part_at(stops, 3));

  // Bisection finds the last stop at or below the value, or else the first.
  int below = 0;
  for (int span = stops; span > 1; span -= span / 2) below += value_at(below + span / 2) <= value ? span / 2 : 0;
  const int above = min(below + 1, stops - 1);
  if (ramp_kind == exact && value != value_at(below)) return NAN;

  const bool is_between = value > value_at(below) && above > below;
  const real blend = (value - value_at(below)) / (value_at(above) - value_at(below));
  const real share = !is_between || steps ? 0 : ramp_kind == discrete || isnan(blend) ? 1 : blend;
  const real brightness = shade ? light(0, 0) / 255 : 1;
#define part(number) (part_at(below, number) + share * (part_at(above, number) - part_at(below, number)))
  return rgba(brightness * part(0), brightness * part(1), brightness * part(2), part(3));
}
