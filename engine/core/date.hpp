// The dates of a stack's layers, from a file's name or a time axis.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace rasterproc {

/// A day of some calendar, which may have a 30 February, and a time on it.
struct Date {
  int year = 0;
  int month = 1;
  int day = 1;
  int seconds = 0;

  auto operator<=>(const Date&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm

  [[nodiscard]] Date without_time() const { return {year, month, day}; }
  /// The year and the share of it that has passed, as in 2024.5.
  [[nodiscard]] double in_years() const;
  /// Nothing for a day that only a model's calendar has.
  [[nodiscard]] std::optional<double> days_since_1970() const;
  /// As "2024-05-17", or "2024-05-17T10:30:00" if it has a time.
  [[nodiscard]] std::string text() const;
};

/// Reads the start of a text as Date::text() writes it. A blank may stand for the T.
std::optional<Date> parse_date(const std::string& text);

/// The leftmost valid date in a file's name. docs/inputs.md has the forms.
std::optional<Date> date_in_name(const std::string& name);

/// The date of a value on a time axis of the CF conventions, whose `units` are as in "days since
/// 2000-01-01". Nothing if they are not those of a time.
std::optional<Date> date_on_axis(double value, const std::string& units, std::string_view calendar);

}  // namespace rasterproc
