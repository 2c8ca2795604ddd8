//! rasterproc 1
//! about  Where the ground hides the sun.
//! input  dem "Elevation"
//! output shadow uint8 nodata 255 "1 in shadow, 0 in sunlight"
//! param  azimuth float = 315 in [-360, 360] "Where the sun stands, in degrees clockwise from north"
//! param  altitude float = 45 in [0, 90] "Its height above the horizon, in degrees"
//! param  time time optional excludes azimuth, altitude "When, instead of those two angles"
//! param  radius distance = 20km in [1, inf) "The longest shadow"
//! let    sun_tangent float = tan(radians(altitude))
//! let    has_time int = !isnan(time)
//! halo   near_x + 9, near_y + 9
//! peaks  dem
//! place  if has_time
//! resample nearest

#include "almanac.h"
#include "lanes.h"
#include "near_tops.h"
#include "skyline.h"

// The lesser of the rises to and from a cell of a level, or 0 if it is a crest or a step.
INLINE reals steady_rise(reals before, reals own, reals after) {
  const reals to = own - before, from = after - own;
  const reals lesser = to * from > 0 ? fmin(fabs(to), fabs(from)) : (reals)0;
  return to != to ? or_zero(fabs(from)) : from != from ? fabs(to) : lesser;
}

// Whether something that is too narrow to show in the far levels' means stands above the sun. A peak
// counts less the slope of the peaks round it, so that a plane never shades itself.
INLINE reals is_behind_a_peak(PIXELS, real clockwise, reals tangent) {
  const ray along = ray_toward(PIXEL_ARGS, clockwise);
  const real far = fmin(along.crossings, steps_inside(along.stride.x, along.stride.y));
  const real curve = along.step * along.step * (metres_per_unit / (2 * earth_radius_metres));
  const reals centre = dem(0, 0), rise = tangent * along.step;
  reals hidden = 0;
  for (int level = 1; level <= far_levels; ++level) {
    const real side = 1 << level, last = min(far, near_cells * side);
    for (real start = (near_cells + 1) * side / 2; start <= last; start += 8 * side) {
      const real end = min(start + 7.5f * side, last), middle = (start + end) / 2;
      const real highest = peak_top(dem, level, middle * along.stride.x, middle * along.stride.y);
      if (!any_cell(highest - centre - start * (rise + curve * start) > 0 && hidden == 0)) continue;
      for (real crossing = start; crossing <= end; crossing += side / 2) {
        const real x = crossing * along.stride.x, y = crossing * along.stride.y;
        const reals top = peak(dem, level, x, y), above = top - centre - crossing * (rise + curve * crossing);
        if (!any_cell(above > 0 && hidden == 0)) continue;
        const reals slope = steady_rise(peak(dem, level, x - side, y), top, peak(dem, level, x + side, y)) +
                            steady_rise(peak(dem, level, x, y - side), top, peak(dem, level, x, y + side));
        hidden = above > slope ? (reals)1 : hidden;
      }
    }
  }
  return hidden;
}

INLINE reals is_shaded(PIXELS, real clockwise, reals tangent) {
  const reals by_means = horizon_exceeds(PIXEL_ARGS, clockwise, tangent);
  return fmax(by_means, is_behind_a_peak(PIXEL_ARGS, clockwise, by_means > 0 ? (reals)INFINITY : tangent));
}

reals pixel(PIXELS) {
  if (!has_time) return is_shaded(PIXEL_ARGS, azimuth, sun_tangent);

  // Cells that are computed together share a ray if the sun stands in the same twentieth of a degree.
  const sun_position sun = sun_at(PIXEL_ARGS, latitude, longitude);
  reals bearing = rint(20 * (sun.azimuth + true_north)) / 20, hidden = sun.tangent <= 0 ? (reals)1 : (reals)NAN;
  bearing = sun.tangent > 0 ? bearing : (reals)NAN;
  for (real next; (next = lowest_of_cells(bearing)) < INFINITY; bearing = bearing == next ? (reals)NAN : bearing) {
    hidden = bearing == next ? is_shaded(PIXEL_ARGS, next, sun.tangent) : hidden;
  }
  return hidden;
}
