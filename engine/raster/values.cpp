#include "raster/values.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/vectorised.hpp"

// The loops over a row have no branch that depends on a cell, so that the compiler vectorises them.

namespace rasterproc {
namespace {

template <typename T>
using Bounds = std::numeric_limits<T>;

template <typename Real>
bool is_finite(Real value) {
  return std::abs(value) <= Bounds<Real>::max();
}

constexpr int one_if(bool condition) { return condition ? 1 : 0; }

/// The band's nodata value in its stored type. Nothing if it has none, or no cell can equal it.
template <typename Stored>
std::optional<Stored> stored_nodata(const Band& band) {
  if (!band.nodata || !holds(band.type, *band.nodata)) return std::nullopt;
  return std::visit([](auto value) { return static_cast<Stored>(value); }, *band.nodata);
}

/// The largest valid magnitude. Files often hold the largest float in their missing cells, and
/// declare it to six digits, as -3.40282e+38.
template <typename Real, typename Stored>
Real largest_valid(std::optional<Stored> nodata) {
  if constexpr (std::is_same_v<Stored, float>) {
    constexpr float nearly_largest = 3.4028e38F;
    if (nodata && is_finite(*nodata) && std::abs(*nodata) > nearly_largest) return nearly_largest;
  }
  return Bounds<Real>::max();
}

/// Returns how many valid cells are stored as `least_sentinel` or more in magnitude.
template <typename Stored, typename Real>
RP_VECTORISED int unpack_row(const Stored* stored, std::int64_t count, const Band& band,
                             std::optional<Stored> nodata, Real* row) {
  const int has_nodata = one_if(nodata.has_value());
  const Stored missing = nodata.value_or(0);
  const auto largest = largest_valid<Real>(nodata);
  int large_cells = 0;
  const auto checked = [&](Stored original, Real value) {
    const int is_valid =
        one_if(std::abs(value) <= largest) & ~(has_nodata & one_if(original == missing));
    large_cells += is_valid & one_if(std::abs(static_cast<Real>(original)) >=
                                     static_cast<Real>(least_sentinel));
    return is_valid != 0 ? value : Bounds<Real>::quiet_NaN();
  };
  const double scale = band.scale;
  const double offset = band.offset;
  if (scale == 1 && offset == 0) {
    for (std::int64_t i = 0; i < count; ++i)
      row[i] = checked(stored[i], static_cast<Real>(stored[i]));
  } else {
    for (std::int64_t i = 0; i < count; ++i) {
      row[i] =
          checked(stored[i], static_cast<Real>(static_cast<double>(stored[i]) * scale + offset));
    }
  }
  return large_cells;
}

template <typename Stored>
RP_VECTORISED int count_void_like(const Stored* stored, std::int64_t count) {
  int found = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto value = static_cast<float>(stored[i]);
    found += one_if(value <= -least_sentinel) | one_if(value >= static_cast<float>(least_huge / 2));
  }
  return found;
}

/// Hides what the band marks as missing in other ways than by its nodata value.
template <typename Stored, typename Real>
void hide_other_voids(const Stored* stored, std::int64_t count, const Band& band,
                      bool has_large_cells, Real* row) {
  if (band.other_nodata && holds(band.type, *band.other_nodata)) {
    const auto other = static_cast<Stored>(*band.other_nodata);
    for (std::int64_t i = 0; i < count; ++i)
      row[i] = stored[i] == other ? Bounds<Real>::quiet_NaN() : row[i];
  }
  if (!band.on_void || !has_large_cells || count_void_like(stored, count) == 0) return;
  std::optional<double> found;
  for (std::int64_t i = 0; i < count; ++i) {
    if (std::isnan(row[i]) || !is_usual_void(static_cast<double>(stored[i]))) continue;
    row[i] = Bounds<Real>::quiet_NaN();
    found = static_cast<double>(stored[i]);
  }
  if (found) band.on_void(*found);
}

/// Whether a finite value, once it is rounded, lies outside the type's range.
template <typename Stored, typename Real>
int is_out_of_range(Real value) {
  if constexpr (Bounds<Stored>::is_integer) {
    // Where a real cannot hold the halves, these round to the lowest value and to one past the
    // highest.
    constexpr auto lowest = static_cast<Real>(Bounds<Stored>::lowest());
    constexpr auto above = static_cast<Real>(Bounds<Stored>::max()) + Real{0.5};
    return (one_if(value <= lowest - Real{0.5}) & one_if(value != lowest)) | one_if(value >= above);
  } else {
    return one_if(std::abs(value) > Bounds<Stored>::max());
  }
}

template <typename Stored, typename Real>
Stored nearest(Real value) {
  constexpr auto lowest = Bounds<Stored>::lowest();
  constexpr auto highest = Bounds<Stored>::max();
  if constexpr (Bounds<Stored>::is_integer && sizeof(Stored) < sizeof(int)) {
    // This rounds as std::round does, but can be vectorised. The subtraction is exact.
    const Real above = value > lowest ? value : lowest;
    const Real within = above < highest ? above : highest;
    const auto whole = static_cast<int>(within);
    return static_cast<Stored>(whole + static_cast<int>(2 * (within - static_cast<Real>(whole))));
  } else if constexpr (Bounds<Stored>::is_integer && sizeof(Stored) < sizeof(Real)) {
    // So does this: it adds the greatest double below a half.
    const Real above = value > lowest ? value : lowest;
    const Real within = above < highest ? above : highest;
    return static_cast<Stored>(within + std::copysign(0.49999999999999994, within));
  } else if constexpr (Bounds<Stored>::is_integer) {
    const Real rounded = std::round(value);
    if (rounded >= static_cast<Real>(highest)) return highest;
    return rounded > static_cast<Real>(lowest) ? static_cast<Stored>(rounded) : lowest;
  } else if constexpr (sizeof(Stored) < sizeof(Real)) {
    return static_cast<Stored>(std::clamp<Real>(value, lowest, highest));
  } else {
    return value;
  }
}

/// The nearest values below and above `nodata` that a reader will not take for it. At an end of the
/// type, both are the one that exists.
template <typename Stored>
std::pair<Stored, Stored> adjacent_values(Stored nodata) {
  const auto toward = [nodata](Stored end) {
    if constexpr (Bounds<Stored>::is_integer) {
      return static_cast<Stored>(end < nodata ? nodata - 1 : nodata + 1);
    } else {
      // GDAL masks any float that is within four of a Float32's epsilons, even a Float64.
      const Stored margin = 5 * Bounds<float>::epsilon() * std::abs(nodata);
      return std::nextafter(end < nodata ? nodata - margin : nodata + margin, end);
    }
  };
  constexpr auto lowest = Bounds<Stored>::lowest();
  constexpr auto highest = Bounds<Stored>::max();
  return {toward(nodata == lowest ? highest : lowest),
          toward(nodata == highest ? lowest : highest)};
}

/// A result that equals `also_missing`, which may be NaN, is stored as one that is not finite.
template <typename Stored, typename Real>
RP_VECTORISED CellCounts pack_row(const Real* row, std::int64_t count, std::optional<Stored> nodata,
                                  Real also_missing, Stored* stored) {
  const bool has_nodata = nodata.has_value();
  const Stored missing = nodata.value_or(0);
  const auto [below, above] = nodata ? adjacent_values(missing) : std::pair(missing, missing);
  int valid_cells = 0;
  int moved_cells = 0;
  int clamped_cells = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto value = nearest<Stored>(row[i]);
    const int is_valid = one_if(is_finite(row[i])) & one_if(row[i] != also_missing);
    const int collides =
        (one_if(value == missing) | (one_if(value > below) & one_if(value < above))) &
        one_if(has_nodata);
    const Stored moved = row[i] < static_cast<Real>(missing) ? below : above;
    const Stored valid = collides != 0 ? moved : value;
    stored[i] = is_valid != 0 ? valid : missing;
    valid_cells += is_valid;
    moved_cells += is_valid & collides;
    clamped_cells += is_valid & is_out_of_range<Stored>(row[i]);
  }
  return {valid_cells, moved_cells, clamped_cells};
}

/// The numbers that a band with a scale or an offset stores for a row. Empty for any other band.
template <typename Real>
std::vector<Real> unscaled_row(const Real* row, std::int64_t count, const Band& band) {
  if (band.scale == 1 && band.offset == 0) return {};
  std::vector<Real> stored(row, row + count);
  for (Real& value : stored) value = static_cast<Real>((value - band.offset) / band.scale);
  return stored;
}

/// Throws if a row has been packed in a way that its band's guards refuse.
template <typename Stored, typename Real>
void check_row(std::span<const Real> row, const CellCounts& counts, const Band& band) {
  const auto& [output, refuses_clamping, refuses_moving] = band.guards;
  if (refuses_clamping && counts.clamped > 0) {
    const auto value = std::ranges::find_if(
        row, [](Real each) { return is_finite(each) && is_out_of_range<Stored>(each) != 0; });
    fail(ErrorKind::output,
         "{}: a result of {} does not fit in {}; choose a wider `--ot`, or give `--clamp` to store "
         "the nearest value that does",
         output, *value, to_string(band.type));
  }
  const bool lacks_marker = !band.nodata && !band.has_mask && counts.valid < std::ssize(row);
  if (refuses_moving && (counts.moved > 0 || lacks_marker)) throw NeedsMask(output, band.nodata);
}

/// Hides the cells that hold either of the half floats beside `nodata`. A file of half floats
/// declares the value in full, and writers differ in which way they round it.
template <typename Real>
void hide_rounded_nodata(const float* stored, std::int64_t count, float nodata, Real* row) {
  constexpr float largest_half = 65504;
  constexpr int fraction_bits = 10;
  const float within = std::clamp(nodata, -largest_half, largest_half);
  if (!std::isnormal(within)) return;
  const float step = std::ldexp(1.0F, std::ilogb(within) - fraction_bits);
  const float below = std::floor(within / step) * step;
  const float above = std::ceil(within / step) * step;
  for (std::int64_t i = 0; i < count; ++i) {
    if (stored[i] == below || stored[i] == above) row[i] = Bounds<Real>::quiet_NaN();
  }
}

template <typename Real>
RP_VECTORISED int count_finite(const Real* row, std::int64_t count) {
  int finite = 0;
  for (std::int64_t i = 0; i < count; ++i) finite += is_finite(row[i]) ? 1 : 0;
  return finite;
}

/// Calls `action(nodata, the plane's row, index in the block, count)` for each row.
template <typename Action>
void for_common_rows(const Raster& raster, const Band& band, const Rect& block_cells,
                     const PlaneView& plane, const Action& action) {
  const Rect common = intersection(block_cells, plane.cells);
  with_type(band.type, [&]<typename Stored>(Stored) {
    const std::optional<Stored> nodata = stored_nodata<Stored>(band);
    with_type(plane.precision, [&]<typename Real>(Real) {
      for (std::int64_t y = common.y; y < common.bottom(); ++y) {
        const std::int64_t first =
            (y - block_cells.y) * raster.block.width + common.x - block_cells.x;
        action(nodata, plane.at<Real>(common.x, y), first, common.width);
      }
    });
  });
}

}  // namespace

bool is_usual_void(double stored) {
  constexpr std::array usual{-9999.0,  -9999.9,   double{-9999.9F}, -32767.0,     -32768.0,
                             -99999.0, -999999.0, -2147483647.0,    -2147483648.0};
  return std::abs(stored) >= least_huge || std::ranges::count(usual, stored) > 0;
}

NeedsMask::NeedsMask(const std::string& name, const std::optional<NoData>& nodata)
    : Error(ErrorKind::output,
            fmt::format("{}: a valid result is {}, which stands for missing cells there; choose "
                        "another `--nodata`, or none for a mask",
                        name, nodata_text(nodata))),
      output(name),
      has_nodata(nodata.has_value()) {}

bool unpack(const Raster& raster, std::size_t band, const std::byte* block, const Rect& block_cells,
            const PlaneView& plane) {
  const Band& band_info = raster.bands[band];
  const void* values = block + raster.values_offset(band);
  const std::byte* mask = block + raster.mask_offset(band);
  std::int64_t large_cells = 0;
  for_common_rows(raster, band_info, block_cells, plane,
                  [&]<typename Stored, typename Real>(std::optional<Stored> nodata, Real* row,
                                                      std::int64_t first, std::int64_t count) {
                    const Stored* stored = static_cast<const Stored*>(values) + first;
                    const int large = unpack_row(stored, count, band_info, nodata, row);
                    large_cells += large;
                    hide_other_voids(stored, count, band_info, large > 0, row);
                    if constexpr (std::is_same_v<Stored, float>) {
                      if (band_info.is_half_float && nodata)
                        hide_rounded_nodata(stored, count, *nodata, row);
                    }
                    if (!band_info.has_mask) return;
                    for (std::int64_t i = 0; i < count; ++i) {
                      row[i] = mask[first + i] == std::byte{0} ? Bounds<Real>::quiet_NaN() : row[i];
                    }
                  });
  return large_cells > 0;
}

bool is_all_missing(const PlaneView& plane) {
  return with_type(plane.precision, [&]<typename Real>(Real) {
    for (std::int64_t y = plane.cells.y; y < plane.cells.bottom(); ++y) {
      if (count_finite(plane.at<Real>(plane.cells.x, y), plane.cells.width) > 0) return false;
    }
    return true;
  });
}

bool exceeds_double(const PlaneView& plane) {
  return with_type(plane.precision, [&]<typename Real>(Real) {
    for (std::int64_t y = plane.cells.y; y < plane.cells.bottom(); ++y) {
      const Real* row = plane.at<Real>(plane.cells.x, y);
      if (std::any_of(row, row + plane.cells.width,
                      [](Real value) { return std::abs(value) >= 0x1p53; }))
        return true;
    }
    return false;
  });
}

void fill_plane(const PlaneView& plane, double value) {
  with_type(plane.precision, [&]<typename Real>(Real) {
    for (std::int64_t y = plane.cells.y; y < plane.cells.bottom(); ++y)
      std::fill_n(plane.at<Real>(plane.cells.x, y), plane.cells.width, static_cast<Real>(value));
  });
}

void unpack_valid(const Raster& raster, std::size_t band, const std::byte* block,
                  const Rect& block_cells, const PlaneView& plane) {
  const Rect common = intersection(block_cells, plane.cells);
  with_type(plane.precision, [&]<typename Real>(Real) {
    std::vector<Real> row(static_cast<std::size_t>(common.width));
    for (std::int64_t y = common.y; y < common.bottom(); ++y) {
      unpack(raster, band, block, block_cells,
             {row.data(), plane.precision, {common.x, y, common.width, 1}, 0});
      Real* into = plane.at<Real>(common.x, y);
      std::transform(row.begin(), row.end(), into, into,
                     [](Real above, Real below) { return std::isnan(above) ? below : above; });
    }
  });
}

PlaneView plane_in(const Raster& raster, std::size_t band, std::byte* block,
                   const Rect& block_cells) {
  const bool is_single = raster.bands[band].type == PixelType::float32;
  return {block + raster.values_offset(band), is_single ? Precision::float32 : Precision::float64,
          block_cells, raster.block.width};
}

CellCounts pack(const PlaneView& plane, const Raster& raster, std::size_t band, std::byte* block,
                const Rect& block_cells) {
  const Band& band_info = raster.bands[band];
  void* values = block + raster.values_offset(band);
  std::byte* mask = block + raster.mask_offset(band);
  const double also_missing =
      band_info.nodata_result_is_missing ? as_double(band_info.nodata.value()) : NAN;
  CellCounts counts;
  for_common_rows(raster, band_info, block_cells, plane,
                  [&]<typename Stored, typename Real>(std::optional<Stored> nodata, Real* row,
                                                      std::int64_t first, std::int64_t count) {
                    std::vector<Real> unscaled = unscaled_row(row, count, band_info);
                    if (!unscaled.empty()) row = unscaled.data();
                    const CellCounts own =
                        pack_row(row, count, nodata, static_cast<Real>(also_missing),
                                 static_cast<Stored*>(values) + first);
                    check_row<Stored, Real>({row, static_cast<std::size_t>(count)}, own, band_info);
                    counts += own;
                    if (!band_info.has_mask) return;
                    for (std::int64_t i = 0; i < count; ++i) {
                      mask[first + i] = is_finite(row[i]) ? std::byte{255} : std::byte{0};
                    }
                  });
  return counts;
}

void merge_masks(const Raster& raster, std::byte* block) {
  std::byte* merged = block + raster.mask_offset(0);
  const std::int64_t cells = raster.block.area();
  for (std::size_t band = 1; band < raster.bands.size(); ++band) {
    std::transform(merged, merged + cells, block + raster.mask_offset(band), merged,
                   std::bit_and());
  }
  for (std::size_t band = 1; band < raster.bands.size(); ++band) {
    std::copy_n(merged, cells, block + raster.mask_offset(band));
  }
}

}  // namespace rasterproc
