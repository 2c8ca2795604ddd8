#include "io/gdal/antimeridian.hpp"

#include <ogr_spatialref.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/gdal/crs.hpp"
#include "io/gdal/gdal.hpp"
#include "io/gdal/projection.hpp"

namespace rasterproc {
namespace {

/// Transforms the points in place. Returns whether all have a place in `to`.
bool reproject_all(const OGRSpatialReference& from, const OGRSpatialReference& to,
                   std::vector<Position>& points) {
  const GdalMessages ignored;
  const std::unique_ptr<OGRCoordinateTransformation> way(
      OGRCreateCoordinateTransformation(&from, &to));
  return way && std::ranges::all_of(points, [&](Position& point) {
           return way->Transform(1, point.data(), &point[1]) != 0;
         });
}

/// How far x goes in a turn round the globe. It is 0 unless the CRS is geographic or cylindrical,
/// and may be if `distance` is far less than half a turn, which saves asking PROJ.
double x_per_turn(const Crs& crs, double distance) {
  if (crs.ellipsoid) return 2 * std::numbers::pi / crs.unit;
  constexpr double least_metres = 5e6;
  if (crs.wkt.empty() || distance * crs.unit < least_metres) return 0;
  const OGRSpatialReference map = to_gdal(crs);
  OGRSpatialReference globe;
  if (map.IsProjected() == 0 || globe.CopyGeogCSFrom(&map) != OGRERR_NONE) return 0;
  globe.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  // Three steps of 10 degrees, at two latitudes. At most one of the steps crosses the seam.
  std::vector<Position> points;
  for (const double west : {-125.0, 5.0, 125.0})
    points.insert(points.end(), {{west, 0}, {west + 10, 0}, {west, 50}, {west + 10, 50}});
  if (!reproject_all(globe, map, points)) return 0;
  std::vector<double> steps;
  for (std::size_t i = 0; i < points.size(); i += 2)
    steps.push_back(std::abs(points[i + 1][0] - points[i][0]));
  std::ranges::sort(steps);
  return steps[3] < steps[0] * (1 + 1e-6) ? 36 * steps[0] : 0;
}

}  // namespace

XSpan x_span_of(const Grid& grid) {
  const GeoTransform& t = grid.transform.value();
  const double along = static_cast<double>(grid.size.width) * t[1];
  const double down = static_cast<double>(grid.size.height) * t[2];
  return {t[0] + std::min(along, 0.0) + std::min(down, 0.0),
          t[0] + std::max(along, 0.0) + std::max(down, 0.0)};
}

std::vector<double> shifts_to_gather(const std::vector<XSpan>& spans, const Crs& crs) {
  std::vector<double> shifts(spans.size());
  if (spans.empty()) return shifts;
  std::vector<XSpan> sorted = spans;
  std::ranges::sort(sorted);
  XSpan gap{};
  double reached = sorted[0][1];
  for (const auto& [west, east] : sorted) {
    if (west - reached > gap[1] - gap[0]) gap = {reached, west};
    reached = std::max(reached, east);
  }
  const double turn = x_per_turn(crs, gap[1] - gap[0]);
  if (turn == 0 || gap[1] - gap[0] <= turn / 2) return shifts;
  // Longitudes from 0 to 360 have their seam at Greenwich, and are gathered round 0.
  const bool moves_western = gap[0] <= 0;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    if ((spans[i][0] < gap[1]) == moves_western) shifts[i] = moves_western ? turn : -turn;
  }
  return shifts;
}

double shift_toward(const XSpan& span, const XSpan& other, const Crs& crs) {
  const double distance = (other[0] + other[1] - span[0] - span[1]) / 2;
  const double shared = std::min(span[1], other[1]) - std::max(span[0], other[0]);
  if (shared > 1e-6 * (span[1] - span[0])) return 0;
  const double turn = x_per_turn(crs, std::abs(distance));
  return turn == 0 ? 0 : turn * std::round(distance / turn);
}

Grid unbroken_grid_in(const Crs& crs, const Grid& grid, const std::string& name) {
  Grid suggested = grid_in(crs, grid, name);
  if (!grid.transform || suggested.transform == grid.transform) return suggested;
  const auto [left, right] = x_span_of(suggested);
  const double turn = x_per_turn(crs, right - left);
  if (turn == 0 || right - left <= turn / 2) return suggested;

  constexpr int steps = 20;
  const auto width = static_cast<double>(grid.size.width);
  const auto height = static_cast<double>(grid.size.height);
  std::vector<Position> points;
  for (int row = 0; row <= steps; ++row) {
    for (int column = 0; column <= steps; ++column)
      points.push_back(map_position(*grid.transform, width * column / steps, height * row / steps));
  }
  if (!reproject_all(to_gdal(grid.crs), to_gdal(crs), points)) return suggested;
  std::vector<XSpan> xs;
  for (const Position& point : points) xs.push_back({point[0], point[0]});
  const std::vector<double> shifts = shifts_to_gather(xs, crs);
  if (std::ranges::all_of(shifts, [](double shift) { return shift == 0; })) return suggested;
  for (std::size_t i = 0; i < points.size(); ++i) points[i][0] += shifts[i];

  // As with gdalwarp, cells are square, and as many lie on the diagonal as before.
  const double cell = std::hypot(points.back()[0] - points[0][0], points.back()[1] - points[0][1]) /
                      std::hypot(width, height);
  const auto [west, east] = std::ranges::minmax(points, {}, [](const Position& p) { return p[0]; });
  const auto [south, north] =
      std::ranges::minmax(points, {}, [](const Position& p) { return p[1]; });
  const auto cells_in = [cell](double length) {
    return std::max<std::int64_t>(std::llround(length / cell), 1);
  };
  return {{cells_in(east[0] - west[0]), cells_in(north[1] - south[1])},
          GeoTransform{west[0], cell, 0, north[1], 0, -cell},
          crs};
}

}  // namespace rasterproc
