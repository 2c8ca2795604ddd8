#pragma once

#include <mutex>

#include "core/stopwatch.hpp"
#include "run/device_choice.hpp"
#include "run/phase_runner.hpp"

namespace rasterproc {

/// A job that stays open, and computes windows of its result: one scale of a PreparedJob. Any
/// thread may use it.
class WindowReader {
 public:
  WindowReader(const Job& job, const Opening& opening, DeviceChoice devices,
               RunContext::Respell respell);

  [[nodiscard]] const OpenedJob& opened() const { return *opened_; }
  [[nodiscard]] std::vector<std::string> warnings() const { return context_.warnings(); }

  /// Chooses the device, compiles, and runs the earlier phases, unless that is
  /// done. `caller` may stop it, and then the next call begins again.
  void get_ready(JobContext& caller);

  /// Computes a window, which counts from the result's corner, into a view for each band and mask
  /// of the `outputs`.
  void read(const Rect& window, const std::vector<Raster>& outputs, std::span<const View> views,
            RunContext& caller);

 private:
  void check_inputs(const Rect& window);

  DeviceChoice devices_;
  RunContext context_;
  std::unique_ptr<const OpenedJob> opened_;
  std::mutex mutex_;  ///< Guards `runner_` and `since_checked_`.
  std::unique_ptr<PhaseRunner> runner_;
  Stopwatch since_checked_;
};

/// How to open a job for an overview of what `full` writes, and the job to open. Integers that may
/// be classes are picked, and all else is averaged.
std::pair<Job, Opening> overview_job(const OpenedJob& full, int overview);

}  // namespace rasterproc
