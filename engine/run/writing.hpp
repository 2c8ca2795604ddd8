#pragma once

#include <deque>

#include "io/write/file_sink.hpp"
#include "run/planned_outputs.hpp"
#include "run/run_context.hpp"
#include "run/work_folder.hpp"

namespace rasterproc {

/// The last phase of a job, for one delivery: its outputs are opened, swept and published.
class Writing {
 public:
  /// Opens the outputs with whatever an earlier run has finished, and throws if one is refused.
  /// That comes before the earlier phases, which take long. `measure` gives the job's numbers, if
  /// an earlier release's journal depends on them. The arguments must outlive the writing.
  Writing(PlannedOutputs& planned, const WorkFolder& work,
          const std::function<MeasuredNumbers()>& measure, RunContext& context);

  [[nodiscard]] std::int64_t finished_cells() const;

  /// Computes the blocks that are lacking, if any, and publishes the outputs. `seconds.total` is
  /// left to the caller. `progress` is for Delivery::cells(), and those of its later groups.
  Outcome run(const Sweeper& sweeper, ProgressShare& progress);

 private:
  void sweep_later_groups(const Sweeper& sweeper, ProgressShare& progress);
  void finish_files();
  void warn_about_cells(bool is_whole);

  PlannedOutputs& planned_;
  RunContext& context_;
  std::vector<std::unique_ptr<Destination>> sinks_;
  std::map<std::string, const FileSink*> files_;  ///< Those of `sinks_` that are, by name.
  std::deque<BlockSet> finished_;
  std::vector<SweepOutput> outputs_;
  std::int64_t unneeded_cells_ = 0;  ///< Those that count as finished since no table needs them.
  SweepRecord record_;
};

/// Calls `write`, which plans and writes the delivery. If a cell shows that an output needs a mask,
/// gives it one and begins again.
Outcome with_masks_where_needed(const OpenedJob& opened, Delivery& delivery, const WorkFolder& work,
                                const std::function<Outcome()>& write);

}  // namespace rasterproc
