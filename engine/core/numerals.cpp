#include "core/numerals.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

/// Whether `mark` parts the digits into thousands, as in "-12.500.000".
bool is_in_thousands(std::string_view digits, char mark) {
  if (digits.starts_with('-') || digits.starts_with('+')) digits.remove_prefix(1);
  const std::vector<std::string> groups = split(digits, mark);
  const auto is_full = [](const std::string& group) {
    return group.size() == 3 && std::ranges::all_of(group, is_digit);
  };
  return groups.size() > 1 && !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(), is_full);
}

/// The cell as parse_number takes it, if it is a value with that mark for decimals.
std::optional<std::string> with_decimal_mark(std::string_view cell, char mark) {
  const char other = mark == '.' ? ',' : '.';
  std::string text(cell);
  if (const std::size_t last = cell.rfind(other); last != std::string_view::npos) {
    const std::string_view whole = cell.substr(0, cell.find(mark));
    if (last >= whole.size() || !is_in_thousands(whole, other)) return std::nullopt;
    std::erase(text, other);
  }
  std::ranges::replace(text, mark, '.');
  const std::string_view bare(text.data(), text.size() - (text.ends_with('%') ? 1 : 0));
  if (!is_number(bare.substr(0, bare.find('/'))) && lower_case(bare) != "nv") return std::nullopt;
  return text;
}

}  // namespace

bool is_value(std::string_view cell) {
  return with_decimal_mark(cell, '.') || with_decimal_mark(cell, ',');
}

void DecimalMarks::look_at(const std::string& cell) {
  const auto by_point = with_decimal_mark(cell, '.');
  const auto by_comma = with_decimal_mark(cell, ',');
  if (by_point == by_comma) return;
  if (by_point && by_comma) {
    (by_point == cell ? doubtful_.point : doubtful_.comma) = true;
  } else {
    (by_point ? certain_.point : certain_.comma) = true;
  }
}

std::string DecimalMarks::plain(const std::string& cell, bool commas_separate) const {
  const auto by_point = with_decimal_mark(cell, '.');
  const auto by_comma = with_decimal_mark(cell, ',');
  if (!by_point || !by_comma || by_point == by_comma)
    return by_point.value_or(by_comma.value_or(cell));
  if (certain_.point != certain_.comma) return certain_.point ? *by_point : *by_comma;
  if (!certain_.point && !doubtful_.comma) return *by_point;
  if (!certain_.point && !doubtful_.point && !commas_separate) return *by_comma;
  const bool has_point = by_point == cell;
  fail(ErrorKind::usage,
       "'{}' may be {} or {}; write all decimals with a point, and no mark for thousands", cell,
       has_point ? *by_point : *by_comma, has_point ? *by_comma : *by_point);
}

}  // namespace rasterproc
