// The enumerations and values that the whole API shares, and their forms as text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rasterproc/export.h"

namespace rasterproc {

enum class PixelType { uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64 };

/// What a kernel reads outside the raster.
enum class Edge {
  nodata,  ///< Missing cells.
  clamp,   ///< The nearest edge cell.
  mirror,  ///< The raster folded over its edge cell, as often as needed.
};

/// How a cell of one grid gets its value from the cells of another.
enum class Resampling {
  nearest,   ///< The nearest cell, which suits classes and angles.
  bilinear,  ///< Interpolated along straight lines.
  cubic,     ///< Interpolated along curves.
  average,   ///< The mean of the valid cells that it covers.
  mode,      ///< The commonest of those cells.
  sum,       ///< Their sum, each by the share of it that is covered, which keeps the total.
  min,
  max,
};

/// What sort of thing a band's values are.
enum class ValueKind {
  quantity,
  classes,  ///< Codes, between which there is nothing.
  bearing,  ///< Degrees of a direction, in which 359 lies beside 0.
};

/// Which dated layers a job takes together.
enum class Grouping {
  day,
  month,
  year,
  calendar_month,  ///< That month of every year.
  season,          ///< DJF, MAM, JJA or SON of every year.
};

/// How web tiles hold heights in their red, green and blue.
enum class HeightEncoding { terrarium, mapbox };

/// How the device holds a tile.
enum class Storage { image, buffer };

/// The precision of a kernel's `real` type.
enum class Precision { float32, float64 };

/// A value that marks missing cells. A double cannot hold every 64-bit integer.
using NoData = std::variant<double, std::int64_t, std::uint64_t>;

/// These give the spellings that kernel headers, the command line and reports use.
RASTERPROC_API std::string_view to_string(PixelType type);
RASTERPROC_API std::string_view to_string(Edge edge);
RASTERPROC_API std::string_view to_string(Resampling resampling);
RASTERPROC_API std::string_view to_string(ValueKind kind);
RASTERPROC_API std::string_view to_string(Grouping grouping);
RASTERPROC_API std::string_view to_string(HeightEncoding encoding);
RASTERPROC_API std::string_view to_string(Storage storage);
RASTERPROC_API std::string_view to_string(Precision precision);

/// Each parser takes the whole text or throws a usage error that quotes it. None heeds the locale.
/// A type may be in any case, and GDAL's "Byte" is uint8. A size is as "64M", in powers of 1024.
RASTERPROC_API PixelType parse_pixel_type(std::string_view text);
RASTERPROC_API std::uint64_t parse_bytes(std::string_view text);

RASTERPROC_API std::string format_bytes(std::uint64_t bytes);  ///< "1.5 GiB"

/// The metres in a unit such as "m", "Kilometres" or "US survey foot", or nothing if it is unknown.
RASTERPROC_API std::optional<double> metres_per_unit(std::string_view unit);

/// The name in `known` of which `unknown` is probably a misspelling, if there is one.
RASTERPROC_API std::optional<std::string> nearest_name(std::string_view unknown,
                                                       const std::vector<std::string>& known);

}  // namespace rasterproc
