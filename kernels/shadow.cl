//! rasterproc 1
//! about  Where the ground hides the sun.
//! input  dem "Elevation"
//! output shadow uint8 nodata 255 "1 in shadow, 0 in sunlight"
//! param  azimuth float = 315 in [-360, 360] "Where the sun stands, in degrees clockwise from north"
//! param  altitude float = 45 in [0, 90] "Its height above the horizon, in degrees"
//! param  radius distance = 100 in [1, 10000] "The longest shadow"
//! let    sun_tangent float = tan(radians(altitude))
//! let    rays int = 1
//! halo   radius
//! resample nearest

#include "horizons.h"

void setup(SETUP) {
  const exact east = sinpi((exact)azimuth / 180), north = cospi((exact)azimuth / 180);
  const exact area = grid_right.x * grid_down.y - grid_right.y * grid_down.x;
  const exact right = (east * grid_down.y - north * grid_down.x) / (area * cell_size.x);
  const exact down = (north * grid_right.x - east * grid_right.y) / (area * cell_size.y);
  trace_ray(SETUP_ARGS, 0, (exact2)(right, down) / sqrt(right * right + down * down));
}

reals pixel(PIXELS) {
  return one_if(look_along(PIXEL_ARGS, 0).ahead.highest > sun_tangent * just_over_one);
}
