#include "kernel/tables/class_columns.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/text.hpp"

namespace rasterproc {
namespace {

enum class ColumnRole { label, low, high, from, to, old, fresh, value, code, unknown };

// By role. A name with words of several has the first: "class name" is a label, "min_value" low.
constexpr auto words_of_roles = std::to_array<std::string_view>({
    "label name description comment note legend",
    "low lower lowest lo min minimum start begin von",
    "high higher highest hi upper max maximum end stop bis",
    "from",
    "to",
    "old is original input source alt",
    "new becomes output target result reclass neu",
    "value val wert",
    "class code category klasse",
});

/// A name's words in lower case, as in "Old value", "old_value", "OldValue" and "oldvalue".
std::vector<std::string> words_of_name(const std::string& name) {
  std::string spaced;
  char before = ' ';
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z' && before >= 'a' && before <= 'z') spaced += ' ';
    spaced += before = is_letter(c) ? c : ' ';
  }
  return split(replaced(lower_case(spaced), "value", " value"), ' ');
}

ColumnRole role_of_column(const std::string& name) {
  const std::vector<std::string> words = words_of_name(name);
  const auto found = std::ranges::find_if(words_of_roles, [&](std::string_view known) {
    return std::ranges::find_first_of(words, split(known, ' ')) != words.end();
  });
  return static_cast<ColumnRole>(found - words_of_roles.begin());
}

/// Hands out a header's columns by their roles, each once.
class ColumnChooser {
 public:
  explicit ColumnChooser(const std::vector<std::string>& names) : names_(names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!names[i].empty()) left_[role_of_column(names[i])].push_back(i);
    }
  }

  std::optional<ClassColumns> choose() {
    labels_ = take({label});
    const Column first = take({low, from});
    const Column second = take({high, to});
    if (first && second) return with_bounds(*first, *second);
    return first || second ? std::nullopt : without_bounds();
  }

 private:
  using enum ColumnRole;
  using Column = std::optional<std::size_t>;

  Column take(std::initializer_list<ColumnRole> roles) {
    for (const ColumnRole role : roles) {
      if (left_[role].empty()) continue;
      const std::size_t column = left_[role][0];
      left_[role].erase(left_[role].begin());
      return column;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<ClassColumns> columns(Column lows, Column highs,
                                                    Column values) const {
    if (!lows || !highs || !values) return std::nullopt;
    const bool is_as_usual = *lows == 0 && *highs == 1 && *values == 2;
    return ClassColumns{*lows, *highs, *values, labels_.value_or(is_as_usual ? 3 : names_.size()),
                        names_.size()};
  }

  std::optional<ClassColumns> with_bounds(std::size_t first, std::size_t second) {
    Column values = take({fresh, value, code});
    const bool is_in_order = first == 0 && second == 1;
    if (!values && (left_[unknown].size() == 1 || is_in_order)) values = take({unknown});
    if (values) return columns(first, second, values);
    const bool is_pair = role_of_column(names_[first]) == from && left_[unknown].empty();
    return is_pair ? columns(first, first, second) : std::nullopt;
  }

  std::optional<ClassColumns> without_bounds() {
    if (const Column olds = take({old})) return columns(olds, olds, take({fresh, value, code}));
    const Column news = take({fresh});
    const Column one = take({value, code});
    if (news && one) return columns(one, one, news);
    if (const Column other = take({value, code}))
      return columns(std::min(one, other), std::min(one, other), std::max(one, other));
    // Bounds in words that are not known, beside a value, stand in their usual order.
    if (left_[unknown].size() != 2 || (one && role_of_column(names_[*one]) == code))
      return std::nullopt;
    return columns(left_[unknown][0], left_[unknown][1], news ? news : one);
  }

  const std::vector<std::string>& names_;
  std::map<ColumnRole, std::vector<std::size_t>> left_;
  Column labels_;
};

}  // namespace

std::optional<ClassColumns> class_columns_named(const std::vector<std::string>& names) {
  return ColumnChooser(names).choose();
}

bool names_class_columns(const std::vector<std::string>& names, bool may_be_sentence) {
  return class_columns_named(names) &&
         !(may_be_sentence && std::ranges::count(names, ColumnRole::unknown, role_of_column) > 0);
}

}  // namespace rasterproc
