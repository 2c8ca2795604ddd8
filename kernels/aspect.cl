//! rasterproc 1
//! about  The direction that the ground faces.
//! input  dem "Elevation"
//! output aspect float32 unit "degree" "Degrees clockwise from north, from 0 to under 360"
//! param  trigonometric bool "Measure anticlockwise from east instead"
//! param  zero_for_flat bool "Give flat ground 0, instead of leaving it missing"
//! resample nearest

#include "gradient.h"

real pixel(PIXEL) {
  const gradient g = gradient_at(PIXEL_ARGS);
  if (g.p == 0 && g.q == 0) return zero_for_flat ? 0 : NAN;
  const real angle = degrees(trigonometric ? atan2(-g.q, -g.p) : atan2(-g.p, -g.q));
  // An angle just short of a full turn would be stored as 360, so it becomes 0.
  return angle < -0.00003 ? angle + 360 : angle <= 0 ? 0 : angle;
}
