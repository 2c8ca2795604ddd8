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
  std::string plain = replaced(lower_case(trimmed(text)), " ", "t");
  for (const std::string_view zone : {"z", "+00:00"}) {
    if (plain.ends_with(zone)) plain.resize(plain.size() - zone.size());
  }
  const std::vector<std::string> halves = split(plain, 't');
  const auto date = halves.size() == 2 ? date_in(halves[0]) : std::nullopt;
  std::vector<int> clock = whole_numbers_in(halves.empty() ? "" : halves.back(), ':');
  if (clock.size() == 2) clock.push_back(0);
  if (!date || clock.size() != 3 || clock[0] > 23 || std::max(clock[1], clock[2]) > 59)
    fail(ErrorKind::usage,
         "'{}' is not a time; give a date and a time in UTC, such as 2026-06-21T14:30", text);
  return days_between(chrono::year(2000) / 1 / 1, *date) +
         (clock[0] - 12 + (clock[1] + clock[2] / 60.0) / 60) / 24;
}

}  // namespace rasterproc
