//! rasterproc 1
//! about  Where the ground hides the sun.
//! input  dem "Elevation"
//! output shadow uint8 nodata 255 "1 in shadow, 0 in sunlight"
//! param  azimuth float = 315 in [-360, 360] "Where the sun stands, in degrees clockwise from north"
//! param  altitude float = 45 in [0, 90] "Its height above the horizon, in degrees"
//! param  time time optional "When, instead of those two angles"
//! param  radius distance = 100 in [1, inf) or 20km with time "The longest shadow; with a time, by default 20km"
//! let    sun_tangent float = tan(radians(altitude))
//! let    has_time int = !isnan(time)
//! require !has_time || (azimuth == 315 && altitude == 45) "give a time, or else an azimuth and an altitude"
//! place  if has_time
//! resample nearest

#include "almanac.h"
#include "lanes.h"
#include "skyline.h"

reals pixel(PIXELS) {
  if (!has_time) return one_if(horizon_toward(PIXEL_ARGS, azimuth) > sun_tangent);

  // Cells that are computed together share a ray if the sun stands in the same twentieth of a degree.
  const sun_position sun = sun_at(PIXEL_ARGS, latitude, longitude);
  reals bearing = rint(20 * (sun.azimuth + true_north)) / 20, hidden = sun.tangent <= 0 ? (reals)1 : (reals)NAN;
  bearing = sun.tangent > 0 ? bearing : (reals)NAN;
  for (real next; (next = lowest_of_cells(bearing)) < INFINITY; bearing = bearing == next ? (reals)NAN : bearing) {
    hidden = bearing == next ? one_if(horizon_toward(PIXEL_ARGS, next) > sun.tangent) : hidden;
  }
  return hidden;
}
