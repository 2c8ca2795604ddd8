#include "options/values.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

/// A list of `least` to `most` integers. `form` describes it for a message.
std::vector<int> parse_ints(std::string_view text, char separator, std::size_t least,
                            std::size_t most, std::string_view form) {
  const std::vector<std::string> words = split(text, separator);
  if (words.size() < least || words.size() > most)
    fail(ErrorKind::usage, "'{}' is not {}", text, form);
  std::vector<int> numbers(words.size());
  std::ranges::transform(words, numbers.begin(), parse_int);
  return numbers;
}

std::vector<double> parse_numbers(std::string_view text, std::size_t least, std::size_t most,
                                  std::string_view form) {
  const std::vector<std::string> words = split(text, ',');
  if (words.size() < least || words.size() > most || !std::ranges::all_of(words, is_number))
    fail(ErrorKind::usage, "'{}' is not {}, with a point for decimals", text, form);
  std::vector<double> numbers(words.size());
  std::ranges::transform(words, numbers.begin(), parse_number);
  return numbers;
}

/// One of two values by its name, or nothing for "auto".
template <typename Enum>
std::optional<Enum> parse_either(std::string_view text, Enum a, Enum b) {
  if (text == to_string(a)) return a;
  if (text == to_string(b)) return b;
  if (text == "auto") return std::nullopt;
  fail(ErrorKind::usage, "'{}' is not auto, {} or {}", text, to_string(a), to_string(b));
}

}  // namespace

int parse_int(std::string_view text) {
  const std::int64_t number = parse_integer(text);
  if (!std::in_range<int>(number)) fail(ErrorKind::usage, "{} is too large", text);
  return static_cast<int>(number);
}

Halo parse_halo(std::string_view text) {
  const std::vector<int> reach = parse_ints(text, ',', 1, 2, "N or N,M");
  return {reach.front(), reach.back()};
}

Size parse_tile(std::string_view text) {
  const std::vector<int> sides = parse_ints(text, 'x', 2, 2, "WxH, as in 1024x512");
  return {sides[0], sides[1]};
}

Rect parse_window(std::string_view text) {
  const std::vector<int> numbers = parse_ints(text, ',', 4, 4, "X,Y,W,H");
  return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

Zooms parse_zooms(std::string_view text) {
  const std::vector<int> zooms =
      parse_ints(replaced(std::string(text), ",", "-"), '-', 1, 2, "MIN-MAX, as in 8-14");
  return {zooms.front(), zooms.back()};
}

BoundingBox parse_box(std::string_view text) {
  const std::vector<double> numbers = parse_numbers(text, 4, 4, "XMIN,YMIN,XMAX,YMAX");
  return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

Resolution parse_resolution(std::string_view text) {
  if (lower_case(text) == "highest") return {Resolution::Rule::highest};
  if (lower_case(text) == "lowest") return {Resolution::Rule::lowest};
  const std::vector<double> sides =
      parse_numbers(text, 1, 2, "highest, lowest, or X or X,Y in the unit of the CRS");
  if (!(sides.front() > 0 && sides.back() > 0))
    fail(ErrorKind::usage, "'{}' is not a size above 0; write decimals with a point", text);
  return {Resolution::Rule::given, sides.front(), sides.back()};
}

Coverage parse_coverage(std::string_view text) {
  if (lower_case(text) == "intersection") return Coverage::intersection;
  if (lower_case(text) == "union") return Coverage::union_of_all;
  fail(ErrorKind::usage, "'{}' is not intersection or union; for coordinates, give `--bbox`", text);
}

bool parse_flag(std::string_view text) {
  if (text != "true" && text != "false") fail(ErrorKind::usage, "'{}' is not true or false", text);
  return text == "true";
}

std::vector<std::string> parse_names(std::string_view text) { return split(text, ','); }

std::optional<Storage> parse_storage(std::string_view text) {
  return parse_either(text, Storage::image, Storage::buffer);
}

std::optional<Precision> parse_precision(std::string_view text) {
  return parse_either(text, Precision::float32, Precision::float64);
}

std::string option_text(const std::string& text) { return text; }
std::string option_text(int number) { return std::to_string(number); }
std::string option_text(std::uint64_t number) { return std::to_string(number); }
std::string option_text(bool flag) { return flag ? "true" : ""; }
std::string option_text(const std::vector<std::string>& names) { return join(names, ","); }
std::string option_text(const NoData& nodata) { return nodata_text(nodata); }
std::string option_text(Zooms zooms) { return fmt::format("{}-{}", zooms.least, zooms.most); }
std::string option_text(Halo halo) { return fmt::format("{},{}", halo.x, halo.y); }
std::string option_text(Size tile) { return fmt::format("{}x{}", tile.width, tile.height); }

std::string option_text(const Rect& window) {
  return fmt::format("{},{},{},{}", window.x, window.y, window.width, window.height);
}

std::string option_text(const BoundingBox& box) {
  return fmt::format("{},{},{},{}", box.x_min, box.y_min, box.x_max, box.y_max);
}

std::string option_text(const Resolution& resolution) {
  if (resolution.rule == Resolution::Rule::given)
    return fmt::format("{},{}", resolution.x, resolution.y);
  return resolution.rule == Resolution::Rule::highest ? "highest" : "lowest";
}

std::string option_text(Coverage coverage) {
  return coverage == Coverage::intersection ? "intersection" : "union";
}

}  // namespace rasterproc
