//! rasterproc 1
//! about  How high the ground stands in one direction, as far as the eye can see.
//! input  dem "Elevation"
//! output horizon float32 unit "degree" "The largest angle above the level, in degrees"
//! param  azimuth float in [-360, 360] "Where to look, in degrees clockwise from north"
//! param  radius distance = 20km in [1, inf) "How far to look"

#include "skyline.h"

reals pixel(PIXELS) { return degrees(atan(horizon_toward(PIXEL_ARGS, azimuth))); }
