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

#include "lanes.h"

enum { blended, discrete, exact };  // ramp_kind, as in QGIS

#define value_at(stop) ((real)(type_of(band))ramp[ramp_width * (stop)])
#define part_at(stop, part) ramp[ramp_width * (stop) + 1 + (part)]

reals pixel(PIXELS) {
  const by_lane value = {band(0, 0)};
  const reals light_share = shade ? light(0, 0) / 255 : (reals)1;
  reals red = part_at(stops, 0), green = part_at(stops, 1), blue = part_at(stops, 2), alpha = part_at(stops, 3);

  // Cells that are computed together mostly lie between the same two stops, and are painted at once.
  by_lane unpainted = {one_if(value.all == value.all)};
  for (int lane = 0; lane < lanes && any_cell(unpainted.all > 0); ++lane) {
    if (unpainted.each[lane] == 0) continue;
    // Bisection finds the last stop at or below the value, or else the first.
    int below = 0;
    for (int span = stops; span > 1; span -= span / 2) below += value_at(below + span / 2) <= value.each[lane] ? span / 2 : 0;
    const int above = min(below + 1, stops - 1);
    const real low = value_at(below), high = value_at(above);
    const real from = below > 0 ? low : -INFINITY, to = above > below ? high : INFINITY;

    const reals blend = (value.all - low) / (high - low);
    const reals between = ramp_kind == discrete ? (reals)1 : blend == blend ? blend : (reals)1;
    const reals share = steps || above == below ? (reals)0 : value.all > low ? between : (reals)0;
    const reals brightness = ramp_kind != exact ? light_share : value.all == low ? light_share : (reals)NAN;
#define part(number) (part_at(below, number) + share * (part_at(above, number) - part_at(below, number)))
#define where_between(painted, other) (value.all >= from && value.all < to ? painted : other)
    red = where_between(brightness * part(0), red);
    green = where_between(brightness * part(1), green);
    blue = where_between(brightness * part(2), blue);
    alpha = where_between(part(3), alpha);
    unpainted.all = where_between((reals)0, unpainted.all);
  }
  return rgba(red, green, blue, alpha);
}
