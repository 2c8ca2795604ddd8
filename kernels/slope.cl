//! rasterproc 1
//! about  The steepness of the ground.
//! input  dem "Elevation"
//! param  unit {degree, percent} = degree "Unit of the result"
//! output slope float32 unit_of unit "Slope, in degrees or percent"
//! isotropic

#include "gradient.h"

real pixel(PIXEL) {
  const gradient g = gradient_at(PIXEL_ARGS);
  const real rise = sqrt(g.p * g.p + g.q * g.q);
  return unit == unit_percent ? 100 * rise : degrees(atan(rise));
}
