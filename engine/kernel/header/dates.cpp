#include "kernel/header/dates.hpp"

#include <algorithm>
#include <chrono>
#include <optional>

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

}  // namespace rasterproc
