#include "watchdog.hpp"

#include <condition_variable>
#include <filesystem>

#include "paths.hpp"
#include "rasterproc/process.hpp"

namespace rasterproc::cli {

Watchdog::Watchdog(const Job& job, Console& console)
    : job_(job), console_(console), thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void Watchdog::note(const Progress& progress) {
  const std::scoped_lock lock(mutex_);
  progress_ = progress;
}

void Watchdog::watch(const std::stop_token& stop) {
  using std::chrono_literals::operator""ms;
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex_);
  const auto sleep = [&](std::chrono::milliseconds time) {
    alarm.wait_for(lock, stop, time, [] { return false; });
    return !stop.stop_requested();
  };
  while (stop_request() == 0) {
    if (!sleep(50ms)) return;
  }
  // With every cell done, the job may be between the renames that publish its files.
  if (sleep(700ms) && (!progress_ || progress_->done_cells < progress_->total_cells)) end_process();
}

void Watchdog::end_process() const {
  const bool is_worth_keeping = progress_ && progress_->done_cells > 0;
  for (const Chain& chain : job_.chains) {
    for (const std::string& path : {chain.output.name(), chain.output.preview}) {
      std::error_code ignored;
      if (path.empty() || is_worth_keeping) continue;
      // Until the job has told its progress, a folder that is not empty holds an earlier run's.
      const std::filesystem::path folder = unfinished_folder(path_of(path), path_of(job_.temp_dir));
      if (progress_ || std::filesystem::is_empty(folder, ignored))
        std::filesystem::remove_all(folder, ignored);
    }
  }
  console_.say(
      "rasterproc: stopped while waiting for the device or an input; no output was written");
  if (is_worth_keeping) console_.say("To go on from there, run the same command with --resume");
  end_program(128 + stop_request());
}

}  // namespace rasterproc::cli
