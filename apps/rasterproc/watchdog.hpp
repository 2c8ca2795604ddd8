#pragma once

#include <mutex>
#include <optional>
#include <thread>

#include "progress.hpp"

namespace rasterproc::cli {

/// Ends the process if the job does not stop soon after a signal, as when it waits for a compiler,
/// an endless kernel or a stalled input. Like a kill, this is safe for every file.
class Watchdog {
 public:
  /// The arguments must outlive the watchdog.
  Watchdog(const Job& job, Console& console);

  void note(const Progress& progress);

 private:
  void watch(const std::stop_token& stop);
  [[noreturn]] void end_process() const;

  const Job& job_;
  Console& console_;
  std::mutex mutex_;
  std::optional<Progress> progress_;  ///< Set once the job has locked its outputs' folders.
  std::jthread thread_;
};

}  // namespace rasterproc::cli
