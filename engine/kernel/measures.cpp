#include "kernel/measures.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

double checked_percent(double percent, std::string_view where) {
  if (percent >= 0 && percent <= 100) return percent;
  fail(ErrorKind::usage, "{}: a percentile is from 0 to 100, and {} is not", where, percent);
}

void add_ends_of(const std::string& interval, BoundKernel& bound) {
  using enum Statistic::Kind;
  const auto given = bound.texts.find(interval);
  const std::vector<std::string> ends =
      split(given != bound.texts.end() ? given->second : "0%,100%", ',');
  if (ends.size() != 2 || ends[0] == ends[1])
    fail(ErrorKind::usage, "{}: '{}' is not LOW,HIGH, as in 2%,98%", interval, join(ends, ","));
  for (const std::string& end : ends) {
    BoundKernel::Measure& measure = bound.measures.emplace_back(
        BoundKernel::Measure{.name = interval,
                             .statistic = {min},
                             .operand = bound.file->header->measured_on.at(interval),
                             .is_of_all_layers = true});
    const double number = with_error_prefix(
        ErrorKind::usage, interval, [&] { return parse_number(trimmed(replaced(end, "%", ""))); });
    if (!has_percentile(end)) {
      measure.given = number;
    } else if (checked_percent(number, interval) > 0) {
      measure.statistic = number == 100 ? Statistic{max} : Statistic{percentile, number};
    }
  }
}

}  // namespace

void bind_measures(const Step& step, const Surroundings& surroundings, BoundKernel& bound,
                   std::vector<BoundKernel>& kernels) {
  const KernelFile& file = *bound.file;
  for (const std::string& interval : bound.measured_intervals) add_ends_of(interval, bound);
  for (auto [name, statistic, input, percent] : file.header->measures) {
    const std::optional<std::size_t> operand = bound.place_of(input);
    if (!operand)
      fail(ErrorKind::kernel, "{}: with these parameters there is no '{}' to measure", file.title(),
           input);
    if (percent) statistic.percent = checked_percent(evaluate(*percent, bound), percent->place);
    bound.measures.push_back(
        {name, statistic, *operand, std::nullopt, bound.layers_of(*operand) > 0});
  }
  auto argument = file.arguments.begin();
  for (const auto& measure :
       file.calculation ? file.calculation->measures : std::vector<Calculation::Measure>()) {
    bound.measures.push_back({measure.name, measure.statistic, measure.input.value_or(0)});
    if (!measure.input)
      bound.measures.back().kernel =
          bind_all({.kernel = *argument++, .edge = step.edge}, surroundings, kernels);
  }
  if (bound.measures.size() > 2 * bound.measured_intervals.size())
    bound.tables.push_back({table_of_measures, "real", std::ssize(bound.measures), false,
                            std::vector<double>(bound.measures.size())});
}

}  // namespace rasterproc
