#include "raster/likely_nodata.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <span>
#include <vector>

#include "core/vectorised.hpp"

namespace rasterproc {
namespace {

/// Besides any value near the largest float. The first is the nearest to ordinary data.
constexpr std::array usual_marks{-9999.0,  -9999.9,   -32767.0,      -32768.0,
                                 -99999.0, -999999.0, -2147483647.0, -2147483648.0};
constexpr double least_huge = 1e30;

/// The usual mark above the data.
double top_mark(PixelType type) {
  if (type == PixelType::int16) return 32767;
  if (type == PixelType::uint16) return 65535;
  if (type == PixelType::int32) return 2147483647;
  if (type == PixelType::uint32) return 4294967295;
  return 1e20;
}

double through_a_float(double value) { return static_cast<float>(value); }

/// One that the band's own metadata points to, or NaN.
double own_mark(const Band& band) {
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
  const auto stored_as = [&](double mark) {
    return band.type == PixelType::float32 ? through_a_float(mark) : mark;
  };
  const auto scaled = [&](double stored) {
    return static_cast<Real>(stored * band.scale + band.offset);
  };
  std::vector<double> marks{stored_as(own_mark(band)), stored_as(top_mark(band.type))};
  const Real own = scaled(marks[0]);
  const Real last = scaled(marks[1]);
  const Real first = scaled(usual_marks[0]);
  std::ranges::transform(usual_marks, std::back_inserter(marks), stored_as);
  if (band.type == PixelType::float64)
    marks.insert(marks.end(), {through_a_float(-9999.9), through_a_float(1e20)});

  for (std::int64_t y = plane.cells.y; y < plane.cells.bottom(); ++y) {
    const Real* row = plane.at<Real>(plane.cells.x, y);
    if (count_suspects(row, plane.cells.width, std::min(first, last), std::max(first, last), own) ==
        0)
      continue;
    for (const Real value : std::span(row, static_cast<std::size_t>(plane.cells.width))) {
      const double stored = (value - band.offset) / band.scale;
      if (std::abs(stored) >= least_huge) return stored;
      if (const auto mark = std::ranges::find(marks, value, scaled); mark != marks.end())
        return *mark;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> find_likely_nodata(const PlaneView& cells, const Band& band) {
  if ((size_of(band.type) == 1 && !band.other_nodata) || band.scale == 0) return std::nullopt;
  return with_type(cells.precision, [&]<typename Real>(Real) { return search<Real>(cells, band); });
}

}  // namespace rasterproc
