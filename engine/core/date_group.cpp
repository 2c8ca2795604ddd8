#include "core/date_group.hpp"

#include <fmt/format.h>

#include <array>

namespace rasterproc {

DateGroup group_of(const Date& date, Grouping grouping) {
  switch (grouping) {
    case Grouping::day:
      return {date.without_time(), date.without_time().text()};
    case Grouping::month:
      return {{date.year, date.month}, fmt::format("{:04}-{:02}", date.year, date.month)};
    case Grouping::year:
      return {{date.year}, fmt::format("{:04}", date.year)};
    case Grouping::calendar_month:
      return {{0, date.month}, fmt::format("{:02}", date.month)};
    case Grouping::season:
      break;
  }
  constexpr std::array seasons{"DJF", "MAM", "JJA", "SON"};
  const int season = date.month % 12 / 3;
  return {{0, 3 * season + 1}, seasons.at(static_cast<std::size_t>(season))};
}

}  // namespace rasterproc
