//! rasterproc 1
//! let    mean_anomaly float = radians(357.528 + 0.9856003 * time)
//! let    ecliptic_longitude float = radians(280.460 + 0.9856474 * time + 1.915 * sin(mean_anomaly) + 0.020 * sin(2 * mean_anomaly))
//! let    obliquity float = radians(23.439 - 0.0000004 * time)
//! let    declination float = asin(sin(obliquity) * sin(ecliptic_longitude))
//! let    right_ascension float = degrees(atan2(cos(obliquity) * sin(ecliptic_longitude), cos(ecliptic_longitude)))
//! let    noon_longitude float = (right_ascension - 280.46061837 - 360.98564736629 * time) % 360

// Where the sun stands, by the Astronomical Almanac's formulas of low precision: to 0.01 degrees from
// 1950 to 2050, and without refraction. The kernel needs a parameter `time`, of that type.

#include "reals.h"

typedef struct {
  reals azimuth;  // in degrees clockwise from true north
  reals tangent;  // of its altitude
} sun_position;

INLINE sun_position sun_at(PIXELS, reals degrees_north, reals degrees_east) {
  const reals phi = radians(degrees_north), hour_angle = radians(degrees_east - noon_longitude);
  const reals meridian = cos(declination) * cos(hour_angle);
  const reals east = -cos(declination) * sin(hour_angle);
  const reals north = cos(phi) * sin(declination) - sin(phi) * meridian;
  const reals up = sin(phi) * sin(declination) + cos(phi) * meridian;
  const sun_position sun = {degrees(atan2(east, north)), up / sqrt(east * east + north * north)};
  return sun;
}
