//! rasterproc 1
//! about  Takes days, times and lengths, and knows where its cell lies.
//! input  dem "Elevation"
//! output calendar real "From the day"
//! output clock real "From the time"
//! output sizes real "From the lengths and the raster's size"
//! output east real "From the map coordinates"
//! output north real "Likewise"
//! output globe real "From latitude and longitude"
//! output turn real "From true north"
//! param  date day = 172 "A day"
//! param  until day optional "Another"
//! param  moment time optional "A time"
//! param  weight float optional "A number"
//! param  stretch length = 1km "A length"
//! param  limit length optional "Another"
//! param  reach distance = 1m in [2, 50] or 10m with moment "Its first default is too few cells"
//! let    hours float = (moment - floor(moment)) * 24
//! let    shape float = raster_width + raster_height / 100
//! place  if !isnan(moment)
//! any_grid
//! isotropic
//! halo   0

#define or_less(value) (isnan(value) ? -1 : (value))

real pixel(PIXEL) {
  set_output(clock, or_less(moment) / 100 + or_less(hours) + or_less(weight));
  set_output(sizes, stretch / 10 + or_less(limit) + 7 * reach + shape * length(grid_right + grid_down));
  set_output(east, or_less(map_x - 990000));
  set_output(north, or_less(map_y - 190000));
  set_output(globe, or_less(latitude + 2 * longitude));
  set_output(turn, or_less(true_north + 10));
  return date + date_year + or_less(until) / 4;
}
