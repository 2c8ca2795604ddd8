#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "raster/raster.hpp"
#include "rasterproc/report.hpp"

namespace rasterproc {

/// What GDAL records of a band's valid cells, in a form that adds up block by block.
struct Statistics {
  std::int64_t count = 0;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  double mean = 0;
  double squares = 0;  ///< The sum of the squared differences from the mean.

  void operator+=(const Statistics& more);

  [[nodiscard]] BandStatistics reported_for(const std::string& output, int band) const;

  /// GDAL's STATISTICS_ items, for a band with that many cells.
  [[nodiscard]] std::map<std::string, std::string> metadata(std::int64_t cells) const;

  /// The items of metadata(), with values at least as long as any that it gives.
  static std::map<std::string, std::string> placeholders();
};

/// The statistics of each band of a block. A picture's colours count where it is not transparent.
std::vector<Statistics> statistics_of(const Raster& raster, const Rect& cells,
                                      const std::byte* block);

}  // namespace rasterproc
