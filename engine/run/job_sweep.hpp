// Sweeps of an opened job: the pipeline's, with the job's sources, and with recovery.
#pragma once

#include "pipeline/pipeline.hpp"
#include "run/planned_job.hpp"

namespace rasterproc {

class UndeclaredNodataScan;

/// What adds up over sweeps, whether they finish or fail.
struct SweepRecord {
  DeviceUsage usage{};
  SweepTotals totals{};
  int replans = 0;
};

struct SweepWatchers {
  UndeclaredNodataScan* nodata_scan = nullptr;
  std::function<void()> on_progress = [] {};  ///< May read the sets of finished blocks.
  SweepRecord* record = nullptr;
};

/// Takes the job's sources through `plan` until the outputs, one for each of the graph's, are
/// finished. If the device runs out of memory, the plan is shrunk. The earlier phases and the
/// levels must be done.
void sweep_planned(const std::vector<SweepOutput>& outputs, const OpenedJob& opened,
                   DevicePlan& plan, Device& device, JobContext& context,
                   const SweepWatchers& watchers);

/// Plans such a sweep, for the region of the outputs' blocks, and first makes any levels for it.
void sweep_window(const std::vector<SweepOutput>& outputs, const OpenedJob& opened,
                  const Target& target, Device& device, JobContext& context,
                  const SweepWatchers& watchers = {});

/// Computes the job's window into a sink that takes the planes of all its outputs.
void sweep_into(BlockSink& sink, const OpenedJob& opened, const Target& target, Device& device,
                JobContext& context);

}  // namespace rasterproc
