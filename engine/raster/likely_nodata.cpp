#include "raster/likely_nodata.hpp"

#include <cmath>
#include <iterator>
#include <span>

#include "core/vectorised.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

/// The common nodata value at the top of a type's range.
double top_sentinel(PixelType type) {
  if (type == PixelType::int16) return 32767;
  if (type == PixelType::uint16) return 65535;
  if (type == PixelType::int32) return 2147483647;
  if (type == PixelType::uint32) return 4294967295;
  return 1e20;
}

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
  const double top = top_sentinel(band.type);
  const auto [low, high] = std::minmax({scaled(-least_sentinel), scaled(top)});
  for (std::int64_t y = plane.cells.y; y < plane.cells.bottom(); ++y) {
    const Real* row = plane.at<Real>(plane.cells.x, y);
    if (count_outside(row, plane.cells.width, low, high) == 0) continue;
    for (const Real value : std::span(row, static_cast<std::size_t>(plane.cells.width))) {
      if (value == scaled(top) || value == scaled(static_cast<float>(top))) return top;
      const double stored = (value - band.offset) / band.scale;
      if (const double likely = is_floating(band.type) ? stored : std::round(stored);
          is_usual_void(likely))
        return likely;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> find_likely_nodata(const PlaneView& cells, const Band& band,
                                         bool has_large_cells) {
  // A mosaic's blocks may hold a band already scaled.
  if (!has_large_cells && band.scale == 1 && band.offset == 0) return std::nullopt;
  if (size_of(band.type) == 1 || band.scale == 0) return std::nullopt;
  return with_type(cells.precision, [&]<typename Real>(Real) { return search<Real>(cells, band); });
}

}  // namespace rasterproc
