#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {
namespace {

template <typename Number>
std::optional<Number> read_whole(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, number);
  if (status != std::errc() || stop != end) return std::nullopt;
  return number;
}

}  // namespace

double parse_number(std::string_view text) {
  if (const auto number = read_whole<double>(text)) return *number;
  const bool has_comma = text.find(',') != std::string_view::npos;
  fail(ErrorKind::usage, "'{}' is not a number{}", text,
       has_comma ? "; write decimals with a point, and no thousands separator" : "");
}

bool is_number(std::string_view text) { return read_whole<double>(text).has_value(); }

std::int64_t parse_integer(std::string_view text) {
  if (const auto number = read_whole<std::int64_t>(text)) return *number;
  fail(ErrorKind::usage, "'{}' is not a whole number", text);
}

NoData parse_nodata(std::string_view text) {
  if (const auto number = read_whole<std::int64_t>(text)) return *number;
  if (const auto number = read_whole<std::uint64_t>(text)) return *number;
  return parse_number(text);
}

std::uint64_t parse_bytes(std::string_view text) {
  const std::string lower = lower_case(trimmed(text));
  std::string_view rest = lower;
  if (rest.ends_with('b')) rest.remove_suffix(rest.ends_with("ib") ? 2 : 1);
  int exponent = 0;
  const std::size_t prefix =
      rest.empty() ? std::string_view::npos : std::string_view("kmgt").find(rest.back());
  if (prefix != std::string_view::npos) {
    exponent = 10 * static_cast<int>(prefix + 1);
    rest.remove_suffix(1);
  }
  const double bytes = std::ldexp(read_whole<double>(rest).value_or(0), exponent);
  if (!(bytes >= 1 && bytes < 0x1p63)) {
    fail(ErrorKind::usage, "'{}' is not a size such as 64M or 1.5G", text);
  }
  return static_cast<std::uint64_t>(bytes);
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:.4g} {}", amount, units.at(unit));
}

std::string nodata_text(const std::optional<NoData>& nodata) {
  return nodata ? std::visit([](auto value) { return fmt::format("{}", value); }, *nodata) : "none";
}

std::optional<double> metres_per_unit(std::string_view unit) {
  constexpr auto units = std::to_array<std::pair<double, std::string_view>>({
      {1, " m metre metres meter meters "},
      {1000, " km kilometre kilometres kilometer kilometers "},
      {1609.344, " mi mile miles "},
      {0.01, " cm centimetre centimetres centimeter centimeters "},
      {0.001, " mm millimetre millimetres millimeter millimeters "},
      {0.3048, " ft foot feet internationalfoot internationalfeet footintl intlfoot "},
      {1200.0 / 3937,
       " usft ftus footus feetus usfoot usfeet ussurveyfoot ussurveyfeet ussurveyft surveyfoot "
       "surveyfeet surveyft "},
  });
  std::string word = lower_case(unit);
  std::erase_if(word, [](char c) {
    return is_space(c) || c == '_' || c == '-' || c == '.' || c == '(' || c == ')';
  });
  for (const auto& [metres, spellings] : units) {
    if (spellings.find(" " + word + " ") != std::string_view::npos) return metres;
  }
  return std::nullopt;
}

}  // namespace rasterproc
