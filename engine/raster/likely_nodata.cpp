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
RP_VECTORISED int count_suspects(const Real* row, std::int64_t count, Real top) {
  constexpr Real huge = 1e19F;
  int suspects = 0;
  for (std::int64_t i = 0; i < count; ++i)
    suspects += row[i] <= -Real{least_sentinel} || row[i] >= huge || row[i] == top ? 1 : 0;
  return suspects;
}

template <typename Real>
std::optional<double> search(const PlaneView& plane, const Band& band) {
  const auto top = static_cast<Real>(top_sentinel(band.type) * band.scale + band.offset);
  const bool is_scaled = band.scale != 1 || band.offset != 0;
  for (std::int64_t y = plane.cells.y; y < plane.cells.bottom(); ++y) {
    const Real* row = plane.at<Real>(plane.cells.x, y);
    if (count_suspects(row, plane.cells.width, top) == 0) continue;
    for (const Real value : std::span(row, static_cast<std::size_t>(plane.cells.width))) {
      if (static_cast<float>(value) == static_cast<float>(top) &&
          (value == top || is_floating(band.type)))
        return top_sentinel(band.type);
      if (!is_scaled && is_usual_void(value)) return value;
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
