//! rasterproc 1
//! about  Shaded relief.
//! input  dem "Elevation"
//! output hillshade uint8 nodata 0 "Brightness, from 1 to 255"
//! param  azimuth float = 315 in [-360, 360] "Where the light comes from, in degrees clockwise from north; not for multidirectional"
//! param  altitude float = 45 in [0, 90] "Its height above the horizon, in degrees"
//! param  variant {regular, combined, multidirectional, igor} = regular "The way of shading"
//! map_north
//! let    sun_east float = sin(radians(azimuth))
//! let    sun_north float = cos(radians(azimuth))
//! let    sin_altitude float = sin(radians(altitude))
//! let    cos_altitude float = cos(radians(altitude))

#include "gradient.h"

// The cosine of the angle between the ground's normal and a light toward which it rises by `rise`.
static inline real lighting(PIXEL, gradient g, real rise) {
  return (sin_altitude - cos_altitude * rise) * (1 / sqrt(1 + g.p * g.p + g.q * g.q));
}

// Clamps negative light to 0. Unlike fmax, it keeps NaN.
static inline real lit(real value) { return value < 0 ? 0 : value; }

// A light counts by the squared cosine of its angle to the aspect.
static inline real weighted_light(PIXEL, gradient g, gradient way, real east, real north) {
  const real cosine = way.p * east + way.q * north;
  return cosine * cosine * lit(lighting(PIXEL_ARGS, g, g.p * east + g.q * north));
}

real pixel(PIXEL) {
  const gradient g = gradient_at(PIXEL_ARGS);
  const real sunward = g.p * sun_east + g.q * sun_north;
  const real light = lighting(PIXEL_ARGS, g, sunward);
  const real steepness = degrees(atan(sqrt(g.p * g.p + g.q * g.q))) / 90;

  if (variant == variant_combined) {
    return 1 + 254 * lit(1 - degrees(acos(clamp(light, (real)-1, (real)1))) / 90 * steepness);
  }
  if (variant == variant_igor) {
    const real off_the_shade = degrees(atan2(fabs(g.p * sun_north - g.q * sun_east), sunward));
    return 255 * (1 - steepness * (1 - off_the_shade / 180));
  }
  if (variant == variant_multidirectional) {  // from 225, 270, 315 and 360 degrees
    const real diagonal = sqrt((real)0.5);
    const gradient way = direction_of(g);
    return 1 + 127 * (weighted_light(PIXEL_ARGS, g, way, -diagonal, -diagonal) +
                      weighted_light(PIXEL_ARGS, g, way, -1, 0) +
                      weighted_light(PIXEL_ARGS, g, way, -diagonal, diagonal) +
                      weighted_light(PIXEL_ARGS, g, way, 0, 1));
  }
  return 1 + 254 * lit(light);
}
