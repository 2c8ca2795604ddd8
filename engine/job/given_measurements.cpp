#include "job/given_measurements.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"

namespace rasterproc {

GivenMeasurements::GivenMeasurements(const std::vector<Measurement>& given, const Graph& graph,
                                     const Phases& phases, const Consumer* table) {
  std::vector<Measurement> real = given;
  std::erase_if(real, [](const Measurement& each) { return each.state.empty(); });
  auto next = real.begin();
  // Returns whether the reducer then has all that it needs.
  const auto replay = [&](Reducer& reducer, std::vector<Measurement>& taken) {
    while (next != real.end()) {
      if (reducer.take(taken.emplace_back(*next++))) return true;
    }
    return false;
  };
  for (const std::size_t value : phases.statistics()) {
    const int passes =
        RasterStatistics::most_passes(graph.values[value].derivation.value().statistics);
    most_in_all += passes;
    const auto statistics = statistics_for(graph.values[value], {1, 1}, Precision::float64);
    if (replay(*statistics, of_statistics[value])) {
      numbers[value] = statistics->results();
      continue;
    }
    if (!next_statistics) next_statistics = value;
    most_lacking += passes - static_cast<int>(of_statistics[value].size());
  }
  JobContext silent;
  const auto is_table_complete = [&] {
    const Raster one_cell =
        raster_to_reduce({1, 1}, table->setup.output.values.size(), Precision::float64);
    return replay(dynamic_cast<Reducer&>(*table->start({one_cell, {}, silent, nullptr, true})),
                  of_table);
  };
  if (table != nullptr && (next == real.end() || !is_table_complete())) {
    is_table_next = !next_statistics;
    ++most_lacking;
  }
  if (next != real.end())
    fail(ErrorKind::usage, "the job is given {}, and takes {}", counted(real.size(), "measurement"),
         next - real.begin());
}

std::unique_ptr<RasterStatistics> statistics_for(const Graph::Value& value, Size size,
                                                 Precision precision,
                                                 std::unique_ptr<ScratchFile> file) {
  const Graph::Derivation& how = value.derivation.value();
  return std::make_unique<RasterStatistics>(raster_to_reduce(size, how.of.size(), precision),
                                            how.statistics, how.is_pooled, std::move(file));
}

}  // namespace rasterproc
