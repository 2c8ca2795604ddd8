#pragma once

#include "io/write/output_format.hpp"
#include "job/opened_job.hpp"
#include "plan/device_plan.hpp"

namespace rasterproc {

/// How one output will be stored.
struct OutputLayout {
  Raster raster;
  OutputFormat format{};  ///< Empty for an output that is borrowed.

  /// The bytes of the cells and their overviews, before any compression.
  [[nodiscard]] std::uint64_t bytes() const;
};

/// Chooses an output's bands, blocks and format. An output of type `real` follows `precision`.
OutputLayout lay_out(const OpenedJob& opened, std::size_t output, Precision precision);

/// An opened job on one device, ready to execute.
struct PlannedJob {
  std::vector<OutputLayout> layouts;
  DevicePlan plan;
};

/// If the job `is_to_run`, this first refuses an output that cannot fit on its disk.
PlannedJob plan_job(const OpenedJob& opened, Device& device, JobContext& context,
                    bool is_to_run = false);

/// What the budgeter must know of the job's inputs.
std::vector<FileLoad> input_loads(const OpenedJob& opened);

/// The same for a source or a sink of the engine's own, which any thread may decode or encode.
FileLoad load_of(const Raster& scratch);

}  // namespace rasterproc
