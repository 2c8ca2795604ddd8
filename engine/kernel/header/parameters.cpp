#include "kernel/header/parameters.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <map>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

namespace chrono = std::chrono;

/// The whole numbers between separators. None if the text has anything else.
std::vector<int> whole_numbers_in(std::string_view text, char separator) {
  std::vector<int> numbers;
  for (const std::string& digits : split(text, separator)) {
    if (digits.empty() || digits.size() > 4 || !std::ranges::all_of(digits, is_digit)) return {};
    numbers.push_back(static_cast<int>(parse_integer(digits)));
  }
  return numbers;
}

std::optional<chrono::year_month_day> date_in(std::string_view text) {
  const std::vector<int> numbers = whole_numbers_in(text, '-');
  if (numbers.size() != 3 || numbers[0] < 1000 || std::max(numbers[1], numbers[2]) > 31)
    return std::nullopt;
  const chrono::year_month_day date = chrono::year(numbers[0]) / numbers[1] / numbers[2];
  return date.ok() ? std::optional(date) : std::nullopt;
}

int days_between(chrono::sys_days from, chrono::sys_days to) {
  return static_cast<int>((to - from).count());
}

/// Takes a zone such as "z", "+02:00" or "-0700" off the end of a time of day, and returns its
/// minutes east of Greenwich. Anything else stays.
int take_zone(std::string& clock) {
  if (clock.ends_with('z')) clock.pop_back();
  const std::size_t sign = clock.find_first_of("+-");
  if (sign == std::string::npos) return 0;
  const std::string digits = replaced(clock.substr(sign + 1), ":", "");
  const std::vector<int> number =
      whole_numbers_in(digits.size() == 2 ? digits + "00" : digits, ':');
  if (number.size() != 1 || number[0] > 1400 || number[0] % 100 > 59 || digits.size() % 2 != 0)
    return 0;
  const int minutes = (clock[sign] == '-' ? -1 : 1) * (number[0] / 100 * 60 + number[0] % 100);
  clock.resize(sign);
  return minutes;
}

/// Reads "2026-06-21T14:30", perhaps with seconds, a Z, or a blank for the T. Gives the days since
/// noon of 1 January 2000.
double read_time(std::string_view text) {
  std::vector<std::string> halves = split(replaced(lower_case(trimmed(text)), " ", "t"), 't');
  const auto date = halves.size() == 2 ? date_in(halves[0]) : std::nullopt;
  halves.resize(2);
  const int zone = take_zone(halves[1]);
  const std::size_t point = halves[1].find_last_not_of("0123456789");
  if (std::ranges::count(halves[1], ':') == 2 && halves[1][point] == '.') halves[1].resize(point);
  std::vector<int> clock = whole_numbers_in(halves[1], ':');
  if (clock.size() == 2) clock.push_back(0);
  if (!date || clock.size() != 3 || clock[0] > 23 || std::max(clock[1], clock[2]) > 59)
    fail(ErrorKind::usage,
         "'{}' is not a time; give a date and a time in UTC, such as 2026-06-21T14:30", text);
  return days_between(chrono::year(2000) / 1 / 1, *date) +
         (clock[0] - 12 + (clock[1] - zone + clock[2] / 60.0) / 60) / 24;
}

double read_bool(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return 1;
  if (word == "false" || word == "no" || word == "off" || word == "0") return 0;
  fail(ErrorKind::usage, "'{}' is neither true nor false", text);
}

double read_choice(const Parameter& parameter, std::string_view text) {
  const auto found = std::ranges::find(parameter.choices, text);
  if (found == parameter.choices.end()) {
    fail(ErrorKind::usage, "'{}' is not a choice; {}", text, suggestion(text, parameter.choices));
  }
  return choice_constants(parameter)[static_cast<std::size_t>(found - parameter.choices.begin())]
      .value;
}

double read_integer(std::string_view text) {
  constexpr std::int64_t most_exact = std::int64_t{1} << 53;
  const std::int64_t number = parse_integer(text);
  if (number < -most_exact || number > most_exact) fail(ErrorKind::usage, "{} is too large", text);
  return static_cast<double>(number);
}

double read_distance(std::string_view text, const CellsFromMetres& cells_from_metres) {
  const std::optional<double> metres = metres_in(text);
  const double cells = metres ? snapped(cells_from_metres(*metres)) : parse_number(text);
  if (!(cells >= 0 && std::isfinite(cells))) {
    fail(ErrorKind::usage, "'{}' is not a distance of 0 or more", text);
  }
  return cells;
}

double read_length(std::string_view text, const CellsFromMetres& from_metres) {
  const std::optional<double> metres = metres_in(text, "a number in the CRS's unit");
  const double length = metres ? from_metres(*metres) : parse_number(text);
  if (!(length >= 0)) fail(ErrorKind::usage, "'{}' is not a length of 0 or more", text);
  return length;
}

double read_fallback(std::string_view text) {
  if (text == "missing" || text == "keep") return NAN;
  if (is_number(text) && !std::isinf(parse_number(text))) return parse_number(text);
  fail(ErrorKind::usage, "'{}' is not missing, keep or a finite number", text);
}

bool is_within(const Range& range, double value) {
  return (range.includes_lowest ? value >= range.lowest : value > range.lowest) &&
         (range.includes_highest ? value <= range.highest : value < range.highest);
}

}  // namespace

Day read_day(std::string_view text) {
  if (const auto date = date_in(trimmed(text)))
    return {days_between(date->year() / 1 / 1, *date) + 1, static_cast<int>(date->year())};
  const std::vector<int> number = whole_numbers_in(trimmed(text), '-');
  if (number.size() == 1 && number[0] >= 1 && number[0] <= 366) return {number[0]};
  fail(ErrorKind::usage,
       "'{}' is not a day; give a day of the year from 1 to 366, or a date such as 2026-06-21",
       text);
}

std::optional<double> metres_in(std::string_view text, std::string_view bare) {
  const std::string_view number = text.substr(0, text.find_last_of("0123456789.") + 1);
  const std::string_view unit = trimmed(text.substr(number.size()));
  if (unit.empty()) return std::nullopt;
  if (const auto metres = metres_per_unit(unit)) return parse_number(number) * *metres;
  fail(ErrorKind::usage, "'{}' is not a distance; give {}, or a length in m, km or ft", text, bare);
}

std::optional<double> square_metres_in(std::string_view text) {
  if (is_number(trimmed(text))) return std::nullopt;
  const std::size_t digits = std::min(text.find_first_not_of("0123456789. eE+-"), text.size());
  const std::string_view number = trimmed(text.substr(0, digits));
  const std::string unit = replaced(replaced(lower_case(text.substr(digits)), "²", "2"), "^", "");
  const std::map<std::string, double> units{
      {"m2", 1},           {"ha", 1e4},          {"km2", 1e6},
      {"ft2", 0.09290304}, {"ac", 4046.8564224}, {"mi2", 2'589'988.110336}};
  if (units.contains(unit) && is_number(number) && parse_number(number) > 0)
    return parse_number(number) * units.at(unit);
  fail(ErrorKind::usage,
       "'{}' is not an area; give a number of cells, or an area above 0 in m2, ha, km2, ft2, ac or "
       "mi2",
       text);
}

// 90 m of 30.001 m cells means 3 cells, and not a window that falls just short.
double snapped(double cells) {
  return std::abs(cells - std::round(cells)) < 0.02 * std::min(cells, 1.0) ? std::round(cells)
                                                                           : cells;
}

double read_value(const Parameter& parameter, std::string_view text, const CellsFromMetres& cells) {
  if (parameter.type == ParameterType::boolean) return read_bool(text);
  if (parameter.type == ParameterType::choice) return read_choice(parameter, text);
  if (parameter.type == ParameterType::day) return read_day(text).of_year;
  if (parameter.type == ParameterType::time) return read_time(text);
  if (parameter.type == ParameterType::length) return read_length(text, cells);
  if (parameter.type == ParameterType::fallback) return read_fallback(text);
  if (parameter.type == ParameterType::area && !is_number(trimmed(text)))
    return square_metres_in(text).value();

  const bool is_distance = parameter.type == ParameterType::distance;
  const auto read_number = parameter.type == ParameterType::integer ? read_integer : parse_number;
  const double value = is_distance ? read_distance(text, cells) : read_number(text);
  if (parameter.range && !is_within(*parameter.range, value)) {
    const bool is_length = is_distance && metres_in(text);
    fail(ErrorKind::usage, "{}{} is outside {}", text,
         is_length ? fmt::format(" ({:.6g} cells)", value) : "", to_string(*parameter.range));
  }
  return value;
}

void check_value(const Parameter& parameter, std::string_view text) {
  Parameter lenient = parameter;
  if (parameter.type == ParameterType::distance && metres_in(text)) lenient.range.reset();
  read_value(lenient, text, [](double metres) { return metres; });
}

std::vector<std::string> numbers_of(const Parameter& parameter) {
  if (is_text(parameter.type)) return {parameter.name + "_is_given", parameter.name + "_is_raster"};
  if (is_table(parameter.type)) {
    std::vector names{parameter.name + "_width", parameter.name + "_height"};
    if (parameter.type == ParameterType::ramp) names.push_back(parameter.name + "_kind");
    for (const char* suffix : {"_latitude", "_longitude", "_elevation"}) {
      if (parameter.type == ParameterType::weather) names.push_back(parameter.name + suffix);
    }
    return names;
  }
  std::vector<std::string> names = names_of(choice_constants(parameter));
  if (parameter.takes_several) names.push_back(parameter.name + "_is_one_of_several");
  if (parameter.type == ParameterType::day) names.push_back(parameter.name + "_year");
  if (parameter.type == ParameterType::fallback) names.push_back(parameter.name + "_keeps");
  if (parameter.type == ParameterType::area) names.push_back(parameter.name + "_is_area");
  names.push_back(parameter.name);
  return names;
}

std::vector<ChoiceConstant> choice_constants(const Parameter& parameter) {
  const bool all_numbers = std::ranges::all_of(parameter.choices, [](const std::string& choice) {
    return choice.size() < 10 && std::ranges::all_of(choice, is_digit);
  });
  std::vector<ChoiceConstant> constants;
  for (const std::string& choice : parameter.choices) {
    const std::int64_t value = all_numbers ? parse_integer(choice) : std::ssize(constants);
    constants.push_back({parameter.name + "_" + choice, static_cast<int>(value)});
  }
  return constants;
}

std::string_view to_string(ParameterType type) {
  constexpr std::array names{"int",  "float",   "bool",  "choice", "distance", "matrix", "interval",
                             "ramp", "classes", "day",   "time",   "length",   "list",   "fallback",
                             "area", "weather", "words", "height", "features", "raster", "zones"};
  return names.at(static_cast<std::size_t>(type));
}

std::string_view to_string(KernelResult result) {
  constexpr std::array names{"cells", "table", "features", "raster"};
  return names.at(static_cast<std::size_t>(result));
}

std::string to_string(const Range& range) {
  return fmt::format("{}{}, {}{}", range.includes_lowest ? '[' : '(', range.lowest, range.highest,
                     range.includes_highest ? ']' : ')');
}

}  // namespace rasterproc
