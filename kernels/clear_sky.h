//! rasterproc 1
//! param  turbidity float = 3 in [1, 10] "Linke's turbidity of the air: 2 in high mountains, 5 in a hazy city"
//! let    passed float = -0.015843 + 0.030543 * turbidity + 0.0003797 * turbidity**2
//! let    scattered_0 float = max(passed * (0.26463 - 0.061581 * turbidity + 0.0031408 * turbidity**2), 0.0022)
//! let    scattered_1 float = passed * (2.0402 + 0.018945 * turbidity - 0.011161 * turbidity**2)
//! let    scattered_2 float = passed * (-1.3025 + 0.039231 * turbidity + 0.0085079 * turbidity**2)

// Sunlight under a clear sky, as in GRASS's r.sun (Šúri and Hofierka 2004, doi:10.1111/j.1467-9671.2004.00174.x).

#include "reals.h"

typedef struct {
  real sine, cosine;  // of the sun's declination
  real power;         // above the air, in kW/m²
} season;

static inline season season_of(real day_of_year) {
  const real j = 2 * (real)M_PI_F * day_of_year / 365.25;
  const real sine = 0.3978 * sin(j - 1.4 + 0.0355 * sin(j - 0.0489));
  const season found = {sine, sqrt(1 - sine * sine), 1.367 * (1 + 0.03344 * cos(j - 0.048869))};
  return found;
}

INLINE reals pressure_at(reals metres) { return exp(-metres / 8434.5); }

// The share of the sun's power that comes through as a beam. `up` is the sine of its altitude.
INLINE reals beam_share(PIXELS, reals up, reals pressure) {
  const reals h = asin(up);
  const reals lift = 0.061359 * (0.1594 + h * (1.123 + h * 0.065656)) / (1 + h * (28.9344 + h * 277.3971));
  const reals refracted_sine = up * (1 - lift * lift / 2) + sqrt(1 - up * up) * lift;
  const reals mass = pressure / (refracted_sine + 0.50572 * exp(-1.6364 * log(degrees(h + lift) + 6.07995)));
  const reals thin = 6.6296 + mass * (1.7513 + mass * (-0.1202 + mass * (0.0065 - mass * 0.00013)));
  return exp(-0.8662 * turbidity * mass / (mass <= 20 ? thin : 10.4 + 0.718 * mass));
}

// The share that reaches open, level ground from the rest of the sky.
INLINE reals diffuse_share(PIXELS, reals up) { return scattered_0 + up * (scattered_1 + up * scattered_2); }
