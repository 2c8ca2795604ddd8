// Parsers of option values. Each takes the whole text in any locale, or throws a usage error.

#pragma once

#include <cstdint>
#include <string_view>

#include "rasterproc/types.hpp"

namespace rasterproc {

Edge parse_edge(std::string_view text);
Resampling parse_resampling(std::string_view text);
Grouping parse_grouping(std::string_view text);
HeightEncoding parse_height_encoding(std::string_view text);
double parse_number(std::string_view text);
bool is_number(std::string_view text);
std::int64_t parse_integer(std::string_view text);
NoData parse_nodata(std::string_view text);

/// The value as parse_nodata reads it, or "none".
std::string nodata_text(const std::optional<NoData>& nodata);

}  // namespace rasterproc
