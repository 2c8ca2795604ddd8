// The values of options, from text and back. A parser throws a usage error that quotes the text.
#pragma once

#include "rasterproc/job.hpp"

namespace rasterproc {

int parse_int(std::string_view text);
bool parse_flag(std::string_view text);
std::vector<std::string> parse_names(std::string_view text);
Halo parse_halo(std::string_view text);
Size parse_tile(std::string_view text);
Rect parse_window(std::string_view text);
Zooms parse_zooms(std::string_view text);
BoundingBox parse_box(std::string_view text);
Resolution parse_resolution(std::string_view text);
Coverage parse_coverage(std::string_view text);
/// These two give nothing for "auto".
std::optional<Storage> parse_storage(std::string_view text);
std::optional<Precision> parse_precision(std::string_view text);

/// The text that its parser takes for a value. Empty for a value that is as if it were not given.
std::string option_text(const std::string& text);
std::string option_text(int number);
std::string option_text(std::uint64_t number);
std::string option_text(bool flag);
std::string option_text(const std::vector<std::string>& names);
std::string option_text(const NoData& nodata);
std::string option_text(Zooms zooms);
std::string option_text(Halo halo);
std::string option_text(Size tile);
std::string option_text(const Rect& window);
std::string option_text(const BoundingBox& box);
std::string option_text(const Resolution& resolution);
std::string option_text(Coverage coverage);

template <typename Enum>
requires std::is_enum_v<Enum> std::string option_text(Enum value) {
  return std::string(to_string(value));
}

template <typename Given>
std::string option_text(const std::optional<Given>& value) {
  return value ? option_text(*value) : "";
}

}  // namespace rasterproc
