#include "core/statistic.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

/// In the order of Statistic::Kind.
constexpr auto statistic_names =
    std::to_array<std::string_view>({"count", "sum", "area", "volume", "mean", "stddev", "min",
                                     "max", "range", "variety", "median", "mode", "valid"});

std::optional<Statistic> statistic_named(std::string_view name) {
  if (name.starts_with('p') && is_number(name.substr(1))) {
    const double percent = parse_number(name.substr(1));
    if (percent >= 0 && percent <= 100) return {{Statistic::Kind::percentile, percent}};
    fail(ErrorKind::usage, "a percentile is from p0 to p100, and '{}' is not", name);
  }
  const auto found = std::ranges::find(statistic_names, name == "std" ? "stddev" : name);
  if (found == statistic_names.end()) return std::nullopt;
  const auto kind = static_cast<Statistic::Kind>(found - statistic_names.begin());
  return {{kind, kind == Statistic::Kind::percentile ? 50.0 : 0.0}};
}

}  // namespace

std::string Statistic::name() const {
  if (kind == Kind::percentile && percent != 50) return fmt::format("p{}", percent);
  return std::string(statistic_names.at(static_cast<std::size_t>(kind)));
}

std::vector<Statistic> parse_statistics(std::string_view text) {
  std::vector<Statistic> all;
  for (const std::string& word : split(text, ',')) {
    const std::string name = lower_case(trimmed(word));
    const std::optional<Statistic> statistic = statistic_named(name);
    if (!statistic) {
      std::vector<std::string> known(statistic_names.begin(), statistic_names.end());
      known.emplace_back("p90");
      fail(ErrorKind::usage, "there is no statistic '{}'; {}", name, suggestion(name, known));
    }
    if (std::ranges::count(all, *statistic) > 0)
      fail(ErrorKind::usage, "the statistic '{}' is asked for twice", statistic->name());
    all.push_back(*statistic);
  }
  return all;
}

std::optional<Statistic> statistic_of_function(std::string_view name) {
  constexpr std::array functions{"mean", "sum", "min", "max", "std", "median", "count"};
  if (name.starts_with("nan")) name.remove_prefix(3);
  if (name == "percentile") return {{Statistic::Kind::percentile}};
  return std::ranges::count(functions, name) > 0 ? statistic_named(name) : std::nullopt;
}

}  // namespace rasterproc
