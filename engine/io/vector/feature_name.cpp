#include "io/vector/feature_name.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

constexpr auto feature_options = std::to_array<std::string_view>(
    {"layername=", "layerid=", "where=", "subset=", "field=", "all_touched", "geometrytype="});

/// Where the next option's bar is. Any other bar belongs to a path, or is SQL's.
std::size_t next_feature_option(const std::string& text, std::size_t from) {
  for (std::size_t at = text.find('|', from); at != std::string::npos;
       at = text.find('|', at + 1)) {
    const std::string rest = lower_case(std::string_view(text).substr(at + 1));
    if (std::ranges::any_of(feature_options,
                            [&](std::string_view option) { return rest.starts_with(option); }))
      return at;
  }
  return text.size();
}

}  // namespace

FeatureName::FeatureName(const std::string& text)
    : path(text.substr(0, next_feature_option(text, 0))) {
  for (std::size_t at = path.size(); at < text.size();) {
    const std::size_t end = next_feature_option(text, at + 1);
    const std::string option = text.substr(at + 1, end - at - 1);
    const std::string key = lower_case(option.substr(0, option.find('=')));
    const std::string value = option.substr(std::min(key.size() + 1, option.size()));
    if (key == "layername") layer = value;
    if (key == "layerid") layer_index = static_cast<int>(parse_integer(value));
    if (key == "field") field = value;
    if (key == "all_touched")
      is_all_touched = lower_case(value) != "false" && lower_case(value) != "no";
    if (key == "where" || key == "subset")
      where = where.empty() ? value : fmt::format("({}) AND ({})", where, value);
    if (key == "geometrytype")
      fail(ErrorKind::usage,
           "{}: to take only some kinds of shape, save those as a layer of their own", text);
    at = end;
  }
}

bool has_feature_options(const std::string& name) {
  return next_feature_option(name, 0) < name.size();
}

std::optional<Position> point_in_name(const std::string& name) {
  const std::vector<std::string> numbers = split(name, ',');
  if (numbers.size() != 2 || !is_number(trimmed(numbers[0])) || !is_number(trimmed(numbers[1])))
    return std::nullopt;
  return {{parse_number(trimmed(numbers[0])), parse_number(trimmed(numbers[1]))}};
}

}  // namespace rasterproc
