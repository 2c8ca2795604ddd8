#include "io/gdal/antimeridian.hpp"

#include <algorithm>
#include <cmath>

#include "io/gdal/transformer.hpp"

namespace rasterproc {
namespace {

/// How far x goes in a turn round the globe. It is 0 unless the CRS is geographic or cylindrical,
/// and may be if `distance` is far less than half a turn, which saves asking PROJ.
double x_per_turn(const Crs& crs, double distance) {
  constexpr double least_metres = 5e6;
  return crs.ellipsoid || distance * crs.unit >= least_metres ? turn_along_x(crs).value_or(0) : 0;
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

}  // namespace rasterproc
