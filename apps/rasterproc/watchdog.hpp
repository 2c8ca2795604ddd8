#pragma once

#include <mutex>
#include <optional>
#include <thread>

#include "progress.hpp"

namespace rasterproc::cli {

/// A job cannot heed a signal while it waits for a compiler, a kernel that does not end, or an
/// input that has stalled. This ends the process then, which like a kill is safe for every file.
class Watchdog {
 public:
  /// The arguments must outlive it.
  Watchdog(const Job& job, Console& console);

  void note(const Progress& progress);

 private:
  void watch(const std::stop_token& stop);
  [[noreturn]] void end_process() const;

  const Job& job_;
  Console& console_;
  std::mutex mutex_;
  std::optional<Progress> progress_;  ///< Once there is any, the job holds its outputs' folders.
  std::jthread thread_;
};

}  // namespace rasterproc::cli
