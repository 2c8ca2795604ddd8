// The statistics that can be taken of many cells, and their names.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rasterproc {

/// docs/tables.md defines each.
struct Statistic {
  enum class Kind {
    count,
    sum,
    area,
    volume,
    mean,
    stddev,
    min,
    max,
    range,
    variety,
    percentile,
    mode,
    valid
  };

  Kind kind = Kind::mean;
  double percent = 0;  ///< For a percentile.

  bool operator==(const Statistic&) const = default;
  /// As "mean", "median" or "p90".
  [[nodiscard]] std::string name() const;
};

/// Reads names with commas between them. Throws a usage error for one that is unknown or repeated.
std::vector<Statistic> parse_statistics(std::string_view text);

/// The statistic of the whole raster that an expression or a header calls by NumPy's name. The
/// `percent` of "percentile" is left to the caller.
std::optional<Statistic> statistic_of_function(std::string_view name);

}  // namespace rasterproc
