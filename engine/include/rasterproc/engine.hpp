// The Engine, which plans and runs a Job, and the callbacks through which it reports.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "rasterproc/export.h"
#include "rasterproc/job.hpp"
#include "rasterproc/report.hpp"

namespace rasterproc {

/// A job's progress: the cells in the finished blocks of all outputs, and those that earlier
/// phases have swept. It never decreases.
struct Progress {
  std::int64_t done_cells = 0;
  std::int64_t total_cells = 0;
};

/// Each callback is optional and may run on any thread. An exception from one ends the job.
struct Callbacks {
  std::function<void(const Plan&)> on_plan{};  ///< Called before the work starts.
  std::function<void(const Progress&)> on_progress{};
  std::function<void(const std::string&)> on_warning{};
  /// Polled often, perhaps by several threads at once. True ends the job with ErrorKind::cancelled.
  std::function<bool()> should_stop{};
};

/// Runs jobs on one device. It caches compiled programs, and the device memory of small jobs, for
/// later jobs to reuse. Several threads may use one engine at once.
///
/// Failures are thrown as Error. A job that fails leaves its inputs and any earlier file as they
/// were.
class RASTERPROC_API Engine {
 public:
  /// `device` is "auto" (the best GPU, else a CPU), "gpu", "cpu", an index of list_devices(), or
  /// part of a name. The first job starts the device, and throws if it cannot.
  explicit Engine(const std::string& device = "auto");
  /// An engine that has been moved from can only be assigned to or destroyed.
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  /// Opens the inputs, compiles the kernel and sizes the tiles. Computes and writes nothing.
  Report plan(const Job& job, const Callbacks& callbacks = {});
  Report run(const Job& job, const Callbacks& callbacks = {});

  /// For a job that is computed in parts: takes the first measurement that Job::measurements lacks,
  /// of just those cells of the raster. Merged over all its cells, that is the next to give. It
  /// is empty if fewer than Outline::unmeasured have turned out to be enough.
  Measurement measure(Job job, const Rect& cells, const Callbacks& callbacks = {});

 private:
  friend class PreparedJob;
  class State;
  std::unique_ptr<State> state_;
};

RASTERPROC_API std::string_view version();

}  // namespace rasterproc
