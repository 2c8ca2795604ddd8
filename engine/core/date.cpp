#include "core/date.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <map>
#include <regex>

#include "core/text.hpp"

namespace rasterproc {
namespace {

constexpr int seconds_per_day = 86'400;

std::chrono::sys_days day_of(const Date& date) {
  return std::chrono::year(date.year) / date.month / date.day;
}

Date date_of(std::chrono::year_month_day day) {
  return {static_cast<int>(day.year()), static_cast<int>(static_cast<unsigned>(day.month())),
          static_cast<int>(static_cast<unsigned>(day.day()))};
}

int number_in(const std::ssub_match& digits, int otherwise = 0) {
  return digits.matched ? std::stoi(digits) : otherwise;
}

/// The date that a name has at its start, where a number begins.
std::optional<Date> date_at(const std::string& rest, bool follows_an_a) {
  static const std::regex whole(
      R"((\d{4})(?:([-_.])(\d\d)\2(\d\d)|(\d\d)(\d\d)(?:\d\d){0,3})(?!\d))");
  static const std::regex ordinal(R"((\d{4})(\d{3})(?!\d))");
  static const std::regex partial(R"(((?:19|20)\d\d)(?:[-_.](0[1-9]|1[0-2]))?(?!\d))");
  std::smatch found;
  const auto begins_with = [&](const std::regex& form) {
    return std::regex_search(rest, found, form, std::regex_constants::match_continuous) &&
           number_in(found[1]) >= 1800 && number_in(found[1]) < 2200;
  };
  if (begins_with(whole)) {
    const std::size_t month = found[2].matched ? 3 : 5;
    const Date date{number_in(found[1]), number_in(found[month]), number_in(found[month + 1])};
    if ((std::chrono::year(date.year) / date.month / date.day).ok()) return date;
  }
  if (follows_an_a && begins_with(ordinal)) {
    const Date first{number_in(found[1])};
    const Date date = date_of(day_of(first) + std::chrono::days(number_in(found[2]) - 1));
    if (date.year == first.year) return date;
  }
  if (begins_with(partial)) return Date{number_in(found[1]), number_in(found[2], 1)};
  return std::nullopt;
}

/// The day that comes `days` after `from`, in one of the CF conventions' calendars.
Date days_after(Date from, int days, std::string_view calendar) {
  const auto years_in = [](int count, int length) {
    return static_cast<int>(std::floor(static_cast<double>(count) / length));
  };
  if (calendar == "360_day") {
    days += (from.month - 1) * 30 + from.day - 1;
    const int rest = days - 360 * years_in(days, 360);
    return {from.year + years_in(days, 360), rest / 30 + 1, rest % 30 + 1};
  }
  const bool always_leaps = calendar == "all_leap" || calendar == "366_day";
  if (always_leaps || calendar == "noleap" || calendar == "365_day") {
    const Date model{always_leaps ? 2000 : 2001};
    const int length = always_leaps ? 366 : 365;
    days += static_cast<int>((day_of({model.year, from.month, from.day}) - day_of(model)).count());
    Date date = date_of(day_of(model) + std::chrono::days(days - length * years_in(days, length)));
    date.year = from.year + years_in(days, length);
    return date;
  }
  // Before 1582 the standard calendar is the Julian, and reanalyses count from its year 1.
  if (from.year < 1582 && calendar != "proleptic_gregorian")
    days += from.year / 100 - from.year / 400 - 2;
  return date_of(day_of(from) + std::chrono::days(days));
}

}  // namespace

double Date::in_years() const {
  const std::chrono::sys_days first = day_of({year});
  const auto days = static_cast<double>((day_of(*this) - first).count());
  return year + (days + static_cast<double>(seconds) / seconds_per_day) /
                    static_cast<double>((day_of({year + 1}) - first).count());
}

std::optional<double> Date::days_since_1970() const {
  const std::chrono::year_month_day own = std::chrono::year(year) / month / day;
  if (!own.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(own).time_since_epoch().count()) +
         seconds / 86400.0;
}

std::string Date::text() const {
  std::string date = fmt::format("{:04}-{:02}-{:02}", year, month, day);
  if (seconds == 0) return date;
  return fmt::format("{}T{:02}:{:02}:{:02}", date, seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::optional<Date> parse_date(const std::string& text) {
  static const std::regex form(
      R"(^\s*(\d{1,4})-(\d\d?)(?:-(\d\d?))?(?:[Tt ](\d\d?)(?::(\d\d?))?(?::(\d\d?))?)?)");
  std::smatch found;
  if (!std::regex_search(text, found, form)) return std::nullopt;
  const Date date{number_in(found[1]), number_in(found[2]), number_in(found[3], 1),
                  (number_in(found[4]) * 60 + number_in(found[5])) * 60 + number_in(found[6])};
  const bool is_valid = date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= 31;
  return is_valid ? std::optional(date) : std::nullopt;
}

std::optional<Date> date_in_name(const std::string& name) {
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char before = i > 0 ? name[i - 1] : ' ';
    if (!is_digit(name[i]) || is_digit(before)) continue;
    if (const std::optional<Date> date = date_at(name.substr(i), before == 'A')) return date;
  }
  return std::nullopt;
}

std::optional<Date> date_on_axis(double value, const std::string& units,
                                 std::string_view calendar) {
  constexpr std::string_view since = " since ";
  const std::size_t at = units.find(since);
  const std::optional<Date> epoch =
      at != std::string::npos ? parse_date(units.substr(at + since.size())) : std::nullopt;
  if (!epoch) return std::nullopt;
  const std::string unit = lower_case(trimmed(units)).substr(0, 2);
  if ((unit == "mo" || unit == "ye") && std::abs(value) < 1e5) {
    const int months = 12 * epoch->year + epoch->month - 1 +
                       static_cast<int>(std::floor(unit == "ye" ? 12 * value : value));
    return Date{months / 12, months % 12 + 1, epoch->day};
  }
  static const std::map<std::string, double> steps{
      {"da", seconds_per_day}, {"ho", 3600}, {"hr", 3600}, {"mi", 60}, {"se", 1}};
  const bool is_finer = units.starts_with("mil") || units.starts_with("mic");
  if (!steps.contains(unit) || is_finer) return std::nullopt;
  const double seconds = std::round(value * steps.at(unit)) + epoch->seconds;
  const double days = std::floor(seconds / seconds_per_day);
  if (!(std::abs(days) < 1e7)) return std::nullopt;
  Date date = days_after(*epoch, static_cast<int>(days), lower_case(calendar));
  date.seconds = static_cast<int>(seconds - days * seconds_per_day);
  return date;
}

}  // namespace rasterproc
