#pragma once

#include "consumers/consumer.hpp"
#include "plan/phases.hpp"
#include "reduce/raster_statistics.hpp"

namespace rasterproc {

/// A job's Job::measurements, shared out among what takes them: its statistics in the order of
/// their phases, and then its table. Each takes one for each of its passes.
struct GivenMeasurements {
  /// `table` is null unless the job's one output works in parts. Throws if any are left over.
  GivenMeasurements(const std::vector<Measurement>& given, const Graph& graph, const Phases& phases,
                    const Consumer* table);

  std::map<std::size_t, std::vector<Measurement>> of_statistics;  ///< By value.
  std::vector<Measurement> of_table;
  MeasuredNumbers numbers;  ///< Of the statistics that have all theirs.

  /// What the next measurement is for, if there is one to take.
  std::optional<std::size_t> next_statistics;
  bool is_table_next = false;
  int most_lacking = 0;  ///< See Outline::unmeasured.
  int most_in_all = 0;
};

/// What takes the statistics that a value is, from cells of that `size`.
std::unique_ptr<RasterStatistics> statistics_for(const Graph::Value& value, Size size,
                                                 Precision precision,
                                                 std::unique_ptr<ScratchFile> file = nullptr);

}  // namespace rasterproc
