#include "raster/likely_nodata.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/vectorised.hpp"

namespace rasterproc {
namespace {

/// Besides any value near the largest float, and the largest of a 16-bit type.
constexpr std::array usual_marks{-9999.0,  -9999.9,   -32767.0,     -32768.0,
                                 -99999.0, -999999.0, -2147483648.0};
constexpr double least_huge = 1e30;

template <typename Real>
RP_VECTORISED int count_outside(const Real* row, std::int64_t count, Real low, Real high) {
  int outside = 0;
  for (std::int64_t i = 0; i < count; ++i) outside += row[i] <= low || row[i] >= high ? 1 : 0;
  return outside;
}

template <typename Real>
std::optional<double> search(const PlaneView& plane, const Band& band) {
  const auto scaled = [&](double stored) {
    return static_cast<Real>(stored * band.scale + band.offset);
  };
  double top = least_huge;
  if (band.type == PixelType::int16) top = 32767;
  if (band.type == PixelType::uint16) top = 65535;
  const Real first = scaled(usual_marks[0]);
  const Real last = scaled(top);
  for (std::int64_t y = plane.cells.y; y < plane.cells.bottom(); ++y) {
    const Real* row = plane.at<Real>(plane.cells.x, y);
    if (count_outside(row, plane.cells.width, std::min(first, last), std::max(first, last)) == 0)
      continue;
    for (const Real value : std::span(row, static_cast<std::size_t>(plane.cells.width))) {
      const double stored = (value - band.offset) / band.scale;
      if (std::abs(stored) >= least_huge) return stored;
      if (value == last) return top;
      for (const double mark : usual_marks) {
        if (value == scaled(mark)) return mark;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> find_likely_nodata(const PlaneView& cells, const Band& band) {
  if (size_of(band.type) == 1 || band.scale == 0) return std::nullopt;
  return with_type(cells.precision, [&]<typename Real>(Real) { return search<Real>(cells, band); });
}

}  // namespace rasterproc
