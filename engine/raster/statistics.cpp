#include "raster/statistics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "core/vectorised.hpp"
#include "raster/values.hpp"

namespace rasterproc {
namespace {

constexpr std::size_t lanes = 8;

/// `row` has a multiple of `lanes` cells. Each lane has sums of its own, or none could be
/// vectorised.
RP_VECTORISED Statistics statistics_of_row(std::span<const double> row) {
  const auto first = std::ranges::find_if(row, [](double value) { return !std::isnan(value); });
  if (first == row.end()) return {};
  const double pivot = *first;
  std::array<double, lanes> counts{};
  std::array<double, lanes> sums{};
  std::array<double, lanes> squares{};
  std::array<double, lanes> lowest{};
  lowest.fill(pivot);
  std::array<double, lanes> highest = lowest;
  for (std::size_t start = 0; start < row.size(); start += lanes) {
#ifdef __GNUC__
#pragma GCC unroll 1
#endif
    for (std::size_t i = 0; i < lanes; ++i) {
      const double cell = row[start + i];
      const double value = std::isnan(cell) ? pivot : cell;
      counts[i] += std::isnan(cell) ? 0 : 1;
      sums[i] += value - pivot;
      squares[i] += (value - pivot) * (value - pivot);
      lowest[i] = value < lowest[i] ? value : lowest[i];
      highest[i] = value > highest[i] ? value : highest[i];
    }
  }
  const auto total = [](const auto& each) {
    return std::accumulate(each.begin(), each.end(), 0.0);
  };
  const double offset = total(sums) / total(counts);
  return {static_cast<std::int64_t>(total(counts)), std::ranges::min(lowest),
          std::ranges::max(highest), pivot + offset,
          std::max(0.0, total(squares) - offset * total(sums))};
}

}  // namespace

void Statistics::operator+=(const Statistics& more) {
  if (more.count == 0) return;
  const double shift = more.mean - mean;
  const double share = static_cast<double>(more.count) / static_cast<double>(count + more.count);
  squares += more.squares + shift * shift * share * static_cast<double>(count);
  mean += shift * share;
  count += more.count;
  lowest = std::min(lowest, more.lowest);
  highest = std::max(highest, more.highest);
}

BandStatistics Statistics::reported_for(const std::string& output, int band) const {
  if (count == 0) return {output, band, 0, NAN, NAN, NAN, NAN};
  return {
      output, band, count, lowest, highest, mean, std::sqrt(squares / static_cast<double>(count))};
}

std::map<std::string, std::string> Statistics::metadata(std::int64_t cells) const {
  if (count == 0) return {{"STATISTICS_VALID_PERCENT", "0"}};
  const auto valid = static_cast<double>(count);
  return {{"STATISTICS_MINIMUM", fmt::format("{}", lowest)},
          {"STATISTICS_MAXIMUM", fmt::format("{}", highest)},
          {"STATISTICS_MEAN", fmt::format("{:.14g}", mean)},
          {"STATISTICS_STDDEV", fmt::format("{:.14g}", std::sqrt(squares / valid))},
          {"STATISTICS_VALID_PERCENT",
           fmt::format("{:.14g}", 100 * valid / static_cast<double>(cells))}};
}

std::map<std::string, std::string> Statistics::placeholders() {
  constexpr std::size_t longest_number = 24;
  std::map<std::string, std::string> items = Statistics{.count = 1}.metadata(1);
  for (auto& [key, value] : items) value.assign(longest_number, '0');
  return items;
}

std::vector<Statistics> statistics_of(const Raster& raster, const Rect& cells,
                                      const std::byte* block) {
  constexpr std::size_t alpha = 3;
  const bool is_picture = raster.is_picture();
  std::vector<Statistics> bands(raster.bands.size());
  // GDAL's statistics are of the stored numbers.
  Raster stored{{}, {}, raster.block};
  for (const Band& band : raster.bands)
    stored.bands.push_back({band.type, band.nodata, band.has_mask});
  std::vector<double> row(static_cast<std::size_t>(round_up(cells.width, lanes)), NAN);
  for (std::size_t band = 0; band < bands.size(); ++band) {
    for (std::int64_t y = 0; y < cells.height; ++y) {
      unpack(stored, band, block, cells,
             {row.data(), Precision::float64, {cells.x, cells.y + y, cells.width, 1}, 0});
      if (is_picture && band != alpha) {
        const std::byte* opacity = block + raster.values_offset(alpha) + y * raster.block.width;
        std::transform(
            opacity, opacity + cells.width, row.begin(), row.begin(),
            [](std::byte each, double value) { return each == std::byte{0} ? NAN : value; });
      }
      bands[band] += statistics_of_row(row);
    }
  }
  return bands;
}

}  // namespace rasterproc
