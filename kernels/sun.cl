//! rasterproc 1
//! about  The sunlight that the ground gets, with the shadows of its horizon. The sky is clear, unless a weather file is given.
//! input  dem "Elevation"
//! output total float32 unit "kWh/m2" "All light on the cell's own slope, in kWh/m²"
//! output direct float32 unit "kWh/m2" "That from the sun's disc"
//! output diffuse float32 unit "kWh/m2" "That from the sky"
//! output reflected float32 unit "kWh/m2" "That from the ground round it"
//! output hours float32 unit "h" "Hours of direct sun under a clear sky, whatever the weather"
//! param  day day optional "One day, instead of the next two"
//! param  first_day day optional "The first day; by default 1 January"
//! param  last_day day optional "The last day, which may be after New Year; by default 31 December"
//! param  radius distance = 20km in [1, inf) "How far to look for the horizon"
//! param  directions int = 48 in [8, 360] "How many rays find it"
//! param  albedo float = 0.2 in [0, 1] "The share of light that the ground reflects"
//! param  weather weather "An EPW file or PVGIS's typical year, to whose monthly light that of a clear sky is scaled"
//! require isnan(day) || (isnan(first_day) && isnan(last_day)) "give one day, or else a first and a last day"
//! require first_day_year * last_day_year == 0 || last_day_year - first_day_year == (last_day < first_day) "the last date must be on or after the first, and less than a year later"
//! let    first float = !isnan(day) ? day : !isnan(first_day) ? first_day : 1
//! let    last float = !isnan(day) ? day : !isnan(last_day) ? last_day : max(first, 365)
//! let    days float = last - first + 1 + (last < first) * max(first, 365)
//! let    sampled_days float = min(days, max(12, ceil(days / 12)))
//! let    has_weather int = weather_width > 0
//! let    middle float = radians(middle_latitude)
//! let    station float = radians(weather_latitude)
//! let    station_metres float = weather_elevation
//! let    station_km float = has_weather ? round(6371 * acos(min(1, sin(middle) * sin(station) + cos(middle) * cos(station) * cos(radians(middle_longitude - weather_longitude))))) : 0
//! warn   station_km > 300 "the weather is from {station_km} km away from the raster's middle; check the file, and the raster's CRS"
//! note   !has_weather "Sunlight is for a clear sky, with no clouds."
//! let    moments int = 24
//! let    compute_edges int = 1
//! let    z_factor float = 1
//! pass   rise layers 2 halo 1
//! halo   near_x + 10, near_y + 10
//! place

#include "clear_sky.h"
#include "gradient.h"
#include "lanes.h"
#include "near_tops.h"
#include "skyline.h"

real make_rise(PIXEL) {
  const gradient g = gradient_at(PIXEL_ARGS);
  set_layer(1, g.q);
  return g.p;
}

typedef struct {
  reals sine, cosine;     // of the latitude
  reals east, north, up;  // the ground's unit normal, by true north
  reals turn;             // true north's bearing, in the steps between rays
  reals pressure;
} site;

// Fills in the sines of the horizon all round, and returns the share of the sky that the slope sees.
INLINE reals look_round(PIXELS, reals* skyline, reals p, reals q) {
  reals view = 0;
  for (int k = 0; k < directions; ++k) {
    const real bearing = (real)(360 * k) / directions;
    const reals far = horizon_toward(PIXEL_ARGS, bearing), own = p * sinpi(bearing / 180) + q * cospi(bearing / 180);
    skyline[k] = far / sqrt(1 + far * far);
    const reals t = higher(higher((reals)0, far), own), squared_cosine = 1 / (1 + t * t);
    view += squared_cosine - own * ((real)M_PI_2_F - atan(t) - t * squared_cosine);
  }
  skyline[directions] = skyline[0];
  return view / (directions * sqrt(1 + p * p + q * q));
}

// The sun at one moment. It shines on the cell if its clearance is above 0.
typedef struct {
  reals clearance, power;
} sighting;

INLINE sighting sight(const reals* skyline, site here, reals east, reals north, reals up, reals steps, reals beam) {
  const reals bearing = steps + here.turn, facing = here.east * east + here.north * north + here.up * up;
  const reals horizon = interpolated(skyline, directions + 1, bearing < 0 ? bearing + (real)directions : bearing);
  const sighting seen = {lower(up - horizon, facing), beam * higher((reals)0, facing)};
  return seen;
}

typedef struct {
  reals hours, direct;
  reals sky, ground;  // the diffuse light, and all light, on open and level ground
} light;

// The clearance is taken to change evenly between two moments, so shadows have no steps.
INLINE void add_between(light* sum, sighting a, sighting b, reals duration) {
  const reals lit = (higher((reals)0, a.clearance) + higher((reals)0, b.clearance)) /
                    (fabs(a.clearance) + fabs(b.clearance) + 1e-30);
  sum->hours += duration * lit;
  sum->direct += duration * lit * (a.power + b.power) / 2;
}

// Goes from noon to sunrise and to sunset at once, since the air is the same for both.
INLINE void add_day(PIXELS, light* sum, const reals* skyline, site here, season sun, real weight) {
  const reals half_day = acos(clamp(-here.sine * sun.sine / (here.cosine * sun.cosine), (reals)-1, (reals)1));
  const reals step = half_day / (real)moments, duration = weight * step * (12 / (real)M_PI_F);
  const reals step_cosine = cos(step), step_sine = sin(step);
  reals meridian = sun.cosine, east = 0;
  sighting morning, evening;
  for (int moment = 0; moment <= moments; ++moment) {
    const reals up = clamp(here.sine * sun.sine + here.cosine * meridian, (reals)0, (reals)1);
    const reals north = here.cosine * sun.sine - here.sine * meridian;
    const reals beam = sun.power * beam_share(PIXEL_ARGS, up, here.pressure);
    const reals sky = sun.power * diffuse_share(PIXEL_ARGS, up), span = moment % moments == 0 ? duration : 2 * duration;
    sum->sky += span * sky;
    sum->ground += span * (beam * up + sky);

    const reals steps = atan2(east, north) * (directions / (2 * (real)M_PI_F));
    const sighting earlier = sight(skyline, here, east, north, up, steps, beam);
    const sighting later = sight(skyline, here, -east, north, up, -steps, beam);
    if (moment > 0) add_between(sum, morning, earlier, duration), add_between(sum, evening, later, duration);
    morning = earlier;
    evening = later;

    const reals turned = meridian * step_cosine - east * step_sine;
    east = east * step_cosine + meridian * step_sine;
    meridian = turned;
  }
}

INLINE light light_of_days(PIXELS, const reals* skyline, site here, real from, real count, real samples) {
  light sum = {(reals)0, (reals)0, (reals)0, (reals)0};
  const real weight = count / samples;
  for (int i = 0; i < samples; ++i) add_day(PIXEL_ARGS, &sum, skyline, here, season_of(from + (i + 0.5) * weight - 0.5), weight);
  return sum;
}

constant int first_days[] = {1, 32, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366};

// Each month's beam and diffuse light are scaled so that open, level ground in the raster's middle gets the file's.
INLINE light light_in_weather(PIXELS, const reals* skyline, site here) {
  here.pressure = pressure_at((reals)station_metres);
  site open = here;
  open.sine = sin(middle), open.cosine = fmax((real)1e-6, cos(middle));
  light sum = {(reals)0, (reals)0, (reals)0, (reals)0};
  for (int count = 0; count < 24; ++count) {  // the days may run over New Year
    const int month = count % 12;
    const real start = first_days[month] + count / 12 * 365, length = first_days[month + 1] - first_days[month];
    const real from = fmax(first, start), within = fmin(first + days, start + length) - from;
    if (within <= 0) continue;
    const light own = light_of_days(PIXEL_ARGS, skyline, here, from, within, fmin(within, (real)3));
    const light clear = light_of_days(PIXEL_ARGS, skyline, open, start, length, 3);
    const reals beam = clear.ground - clear.sky > 1e-3 ? weather[2 * month] / (clear.ground - clear.sky) : (reals)0;
    const reals sky = clear.sky > 1e-3 ? weather[2 * month + 1] / clear.sky : (reals)0;
    sum.hours += own.hours;
    sum.direct += beam * own.direct;
    sum.sky += sky * own.sky;
    sum.ground += beam * (own.ground - own.sky) + sky * own.sky;
  }
  return sum;
}

reals pixel(PIXELS) {
  const reals p = rise(0, 0), q = layer(rise, 1, 0, 0), up = 1 / sqrt(1 + p * p + q * q);
  reals skyline[directions + 1];
  const reals view = look_round(PIXEL_ARGS, skyline, p, q);

  const reals phi = radians(latitude), turn = radians(true_north);
  const site here = {sin(phi), higher((reals)1e-6, cos(phi)),
                     up * (q * sin(turn) - p * cos(turn)), -up * (p * sin(turn) + q * cos(turn)), up,
                     turn * (directions / (2 * (real)M_PI_F)), pressure_at(dem(0, 0) * metres_per_unit)};
  const light sum = has_weather ? light_in_weather(PIXEL_ARGS, skyline, here)
                                : light_of_days(PIXEL_ARGS, skyline, here, first, days, sampled_days);

  const reals from_sky = sum.sky * view, from_ground = albedo * sum.ground * higher((reals)0, 1 - view);
  set_output(direct, sum.direct);
  set_output(diffuse, from_sky);
  set_output(reflected, from_ground);
  set_output(hours, sum.hours);
  return sum.direct + from_sky + from_ground;
}
