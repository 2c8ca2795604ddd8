#pragma once

#include "core/date.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

/// The dates that a job takes together.
struct DateGroup {
  Date first;        ///< Its first day. That is in the year 0 if the group comes round every year.
  std::string name;  ///< As in "2024-05-17", "2024-05", "2024", "05" or "DJF".

  auto operator<=>(const DateGroup&) const =
      default;  // NOLINT(modernize-use-nullptr): a false alarm

  /// The date that its result records.
  [[nodiscard]] std::optional<Date> date() const {
    return first.year != 0 ? std::optional(first) : std::nullopt;
  }
};

DateGroup group_of(const Date& date, Grouping grouping);

}  // namespace rasterproc
