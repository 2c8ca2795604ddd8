#include "raster/likely_nodata.hpp"

#include <cmath>
#include <iterator>
#include <span>

#include "core/vectorised.hpp"

namespace rasterproc {
namespace {

/// Common nodata values, besides those near the largest float. The first is the nearest to zero.
constexpr std::array usual_sentinels{-9999.0,  -9999.9,   -32767.0,      -32768.0,
                                     -99999.0, -999999.0, -2147483647.0, -2147483648.0};
constexpr double least_huge = 1e30;

/// The common nodata value at the top of a type's range.
double top_sentinel(PixelType type) {
  if (type == PixelType::int16) return 32767;
  if (type == PixelType::uint16) return 65535;
  if (type == PixelType::int32) return 2147483647;
  if (type == PixelType::uint32) return 4294967295;
  return 1e20;
}

double through_a_float(double value) { return static_cast<float>(value); }

/// The nodata value that the band's metadata hints at (missing_value, or a rounded one), or NaN.
double own_sentinel(const Band& band) {
  if (band.other_nodata) return *band.other_nodata;
  const double* declared = band.nodata ? std::get_if<double>(&*band.nodata) : nullptr;
  const bool may_be_widened =
      band.type == PixelType::float64 && declared != nullptr && std::abs(*declared) < least_huge;
  return may_be_widened ? through_a_float(*declared) : NAN;
}

template <typename Real>
RP_VECTORISED int count_suspects(const Real* row, std::int64_t count, Real low, Real high,
                                 Real own) {
  int suspects = 0;
  for (std::int64_t i = 0; i < count; ++i)
    suspects += row[i] <= low || row[i] >= high || row[i] == own ? 1 : 0;
  return suspects;
}

template <typename Real>
std::optional<double> search(const PlaneView& plane, const Band& band) {
  const auto stored_as = [&](double sentinel) {
    return band.type == PixelType::float32 ? through_a_float(sentinel) : sentinel;
  };
  const auto scaled = [&](double stored) {
    return static_cast<Real>(stored * band.scale + band.offset);
  };
  std::vector<double> sentinels{stored_as(own_sentinel(band)), stored_as(top_sentinel(band.type))};
  const Real own = scaled(sentinels[0]);
  const Real last = scaled(sentinels[1]);
  const Real first = scaled(usual_sentinels[0]);
  std::ranges::transform(usual_sentinels, std::back_inserter(sentinels), stored_as);
  if (band.type == PixelType::float64)
    sentinels.insert(sentinels.end(), {through_a_float(-9999.9), through_a_float(1e20)});

  for (std::int64_t y = plane.cells.y; y < plane.cells.bottom(); ++y) {
    const Real* row = plane.at<Real>(plane.cells.x, y);
    if (count_suspects(row, plane.cells.width, std::min(first, last), std::max(first, last), own) ==
        0)
      continue;
    for (const Real value : std::span(row, static_cast<std::size_t>(plane.cells.width))) {
      const double stored = (value - band.offset) / band.scale;
      if (std::abs(stored) >= least_huge) return stored;
      if (const auto sentinel = std::ranges::find(sentinels, value, scaled);
          sentinel != sentinels.end())
        return *sentinel;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> find_likely_nodata(const PlaneView& cells, const Band& band,
                                         bool has_large_cells) {
  // A mosaic's blocks may hold a band already scaled.
  if (!has_large_cells && band.scale == 1 && band.offset == 0 && std::isnan(own_sentinel(band)))
    return std::nullopt;
  if ((size_of(band.type) == 1 && !band.other_nodata) || band.scale == 0) return std::nullopt;
  return with_type(cells.precision, [&]<typename Real>(Real) { return search<Real>(cells, band); });
}

}  // namespace rasterproc
