//! rasterproc 1
//! about  Uses the built-in skyline.h.
//! input  dem "Elevation"
//! output shelter float32 unit "degree" "The mean horizon toward the east"
//! param  radius distance = 5km in [1, inf) "How far to look"

#include "skyline.h"

reals pixel(PIXELS) {
  reals sum = 0;
  for (int azimuth = 80; azimuth <= 110; azimuth += 30) sum += atan(horizon_toward(PIXEL_ARGS, azimuth));
  return degrees(sum / 2);
}
