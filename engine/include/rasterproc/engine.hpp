#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "rasterproc/export.h"
#include "rasterproc/job.hpp"
#include "rasterproc/report.hpp"

namespace rasterproc {

/// Counts the cells of the finished blocks of all outputs, so it never goes back.
struct Progress {
  std::int64_t done_cells = 0;
  std::int64_t total_cells = 0;
};

/// All are optional, and may be called on any thread. What one throws ends the job.
struct Callbacks {
  std::function<void(const Plan&)> on_plan{};  ///< Before the work starts.
  std::function<void(const Progress&)> on_progress{};
  std::function<void(const std::string&)> on_warning{};
  /// Polled often, perhaps by several threads at once. True ends the job with ErrorKind::cancelled.
  std::function<bool()> should_stop{};
};

/// Runs jobs on one device. It keeps the programs that it has compiled, and the device memory of
/// small jobs for the next like them. Several threads may use it at once.
///
/// Failures are thrown as Error. A job that fails leaves its inputs and any earlier file as they
/// were.
class RASTERPROC_API Engine {
 public:
  /// `device` is "auto" (the best GPU, else a CPU), "gpu", "cpu", an index of list_devices(), or a
  /// part of a name. The first job starts it, and says why if it cannot.
  explicit Engine(const std::string& device = "auto");
  /// One that has been moved from can only be assigned to, or destroyed.
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  /// Opens the inputs, compiles the kernel and sizes the tiles. Computes and writes nothing.
  Report plan(const Job& job, const Callbacks& callbacks = {});
  Report run(const Job& job, const Callbacks& callbacks = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

RASTERPROC_API std::string_view version();

}  // namespace rasterproc
