#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

constexpr std::array<std::string_view, 10> pixel_type_names{
    "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float32", "float64"};
constexpr std::array<std::string_view, 3> edge_names{"nodata", "clamp", "mirror"};

constexpr std::array<std::string_view, 2> encoding_names{"terrarium", "mapbox"};
constexpr std::array<std::string_view, 5> grouping_names{"day", "month", "year", "calendar_month",
                                                         "season"};
constexpr std::array<std::string_view, 8> resampling_names{
    "nearest", "bilinear", "cubic", "average", "mode", "sum", "min", "max"};

template <typename Enum, std::size_t Count>
Enum parse_name(std::string_view text, const std::array<std::string_view, Count>& names,
                std::string_view what) {
  const auto found = std::ranges::find(names, lower_case(text));
  if (found == names.end()) {
    fail(ErrorKind::usage, "'{}' is not {}; choose from {}", text, what,
         join({names.begin(), names.end()}));
  }
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view to_string(PixelType type) {
  return pixel_type_names.at(static_cast<std::size_t>(type));
}

std::string_view to_string(Edge edge) { return edge_names.at(static_cast<std::size_t>(edge)); }

std::string_view to_string(Resampling resampling) {
  return resampling_names.at(static_cast<std::size_t>(resampling));
}

std::string_view to_string(Grouping grouping) {
  return grouping_names.at(static_cast<std::size_t>(grouping));
}

std::string_view to_string(HeightEncoding encoding) {
  return encoding_names.at(static_cast<std::size_t>(encoding));
}

std::string_view to_string(ValueKind kind) {
  constexpr std::array<std::string_view, 3> names{"quantity", "classes", "bearing"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(Storage storage) {
  return storage == Storage::image ? "image" : "buffer";
}

std::string_view to_string(Precision precision) {
  return precision == Precision::float32 ? "single" : "double";
}

PixelType parse_pixel_type(std::string_view text) {
  if (lower_case(text) == "byte") return PixelType::uint8;
  return parse_name<PixelType>(text, pixel_type_names, "a pixel type");
}

Edge parse_edge(std::string_view text) {
  return parse_name<Edge>(text, edge_names, "an edge rule");
}

Grouping parse_grouping(std::string_view text) {
  return parse_name<Grouping>(text, grouping_names, "a way of grouping dates");
}

HeightEncoding parse_height_encoding(std::string_view text) {
  return parse_name<HeightEncoding>(text, encoding_names, "an encoding of heights");
}

Resampling parse_resampling(std::string_view text) {
  if (text == "near") return Resampling::nearest;  // as gdalwarp spells it
  return parse_name<Resampling>(text, resampling_names, "a way of resampling");
}

bool holds(PixelType type, const NoData& value) {
  const auto check = []<typename T, typename Given>(T, Given given) {
    using Limits = std::numeric_limits<T>;
    if constexpr (!Limits::is_integer) {
      return !std::isfinite(given) || std::isfinite(static_cast<T>(given));
    } else if constexpr (std::is_integral_v<Given>) {
      return std::in_range<T>(given);
    } else {
      // A double cannot hold the largest 64-bit integers, but it holds the power of two above them.
      return given == std::trunc(given) && given >= static_cast<double>(Limits::min()) &&
             given < std::ldexp(1.0, Limits::digits);
    }
  };
  return with_type(type, [&](auto zero) {
    return std::visit([&](auto given) { return check(zero, given); }, value);
  });
}

}  // namespace rasterproc
