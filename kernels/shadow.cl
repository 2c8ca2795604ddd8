//! rasterproc 1
//! about  Where the ground hides the sun.
//! input  dem "Elevation"
//! output shadow uint8 nodata 255 "1 in shadow, 0 in sunlight"
//! param  azimuth float = 315 in [-360, 360] "Where the sun stands, in degrees clockwise from north"
//! param  altitude float = 45 in [0, 90] "Its height above the horizon, in degrees"
//! param  radius distance = 100 in [1, 10000] "The longest shadow"
//! let    sun_tangent float = tan(radians(altitude))
//! table  crossings int [1]
//! table  befores int2 [radius]
//! table  afters int2 [radius]
//! table  shares real [radius]
//! table  nearness real [radius]
//! table  dips real [radius]
//! halo   radius
//! resample nearest

#include "rays.h"
#include "reals.h"

// The ray toward the sun crosses whole columns, or whole rows if it crosses more of those. Its
// height at each is interpolated between the two cells there, so a plane never shades itself.

#define earth_radius_metres 6371000

void setup(SETUP) {
  const exact east = sinpi((exact)azimuth / 180), north = cospi((exact)azimuth / 180);
  const exact area = grid_right.x * grid_down.y - grid_right.y * grid_down.x;
  const exact right = (east * grid_down.y - north * grid_down.x) / (area * cell_size.x);
  const exact down = (north * grid_right.x - east * grid_right.y) / (area * cell_size.y);
  const exact ground_step = 1 / fmax(fabs(right), fabs(down));
  const exact2 stride = (exact2)(right, down) * ground_step;

  const exact cells_per_stride = sqrt(stride.x * stride.x + stride.y * stride.y);
  crossings[0] = min((int)(radius / cells_per_stride + 1e-4f), (int)radius);
  for (int i = 0; i < crossings[0]; ++i) {
    // A crossing that misses a cell's centre only by rounding must not need the cell beside it.
    const exact2 at = stride * (exact)(i + 1), nearest = rint(at);
    const exact2 snapped = fabs(at - nearest) < (exact)(i + 1) * 1e-6f ? nearest : at;
    const exact2 past = snapped - floor(snapped);
    const exact distance = ground_step * (i + 1);
    befores[i] = convert_int2(floor(snapped));
    afters[i] = convert_int2(ceil(snapped));
    shares[i] = past.x + past.y;
    nearness[i] = 1 / distance;
    dips[i] = distance * metres_per_unit / (2 * earth_radius_metres);
  }
}

reals pixel(PIXELS) {
  const reals centre = dem(0, 0);
  reals highest = -INFINITY;
  for (int i = 0; i < crossings[0]; ++i) {
    const reals before = dem(befores[i].x, befores[i].y) - centre;
    const reals after = dem(afters[i].x, afters[i].y) - centre;
    highest = higher(highest, (before + (after - before) * shares[i]) * nearness[i] - dips[i]);
  }
  return one_if(highest > sun_tangent);
}
