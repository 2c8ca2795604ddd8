#pragma once

#include <atomic>
#include <set>

#include "core/job_context.hpp"
#include "core/location.hpp"
#include "rasterproc/engine.hpp"

namespace rasterproc {

class Device;

/// The context of a caller's job. It makes every call to the caller's Callbacks, passes each
/// warning on once, and keeps the warnings for the report.
class RunContext final : public JobContext {
 public:
  using Respell = std::function<std::string(std::string_view)>;

  /// `respell` puts the options in a warning into the caller's terms.
  RunContext(Callbacks callbacks, Respell respell)
      : callbacks_(std::move(callbacks)), respell_(std::move(respell)) {}

  void check_stop() override;
  void expect(std::int64_t cells) override;
  void advance(std::int64_t cells) override;
  /// Passes on the first plan for each device.
  void report(const Plan& plan);
  [[nodiscard]] Progress progress() const;
  /// Begins the count again, for another device. The caller never sees it go down.
  void restart_progress();

  /// Ends the job if the process changes its working folder. Files are opened as the job goes, so a
  /// relative path would come to mean another file.
  void pin_working_folder() { is_folder_pinned_ = true; }

  [[nodiscard]] std::vector<std::string> warnings() const;

  std::atomic<bool> has_written = false;  ///< Whether an output has a finished block.
  std::string stop_message = "stopped";
  Device* device = nullptr;  ///< The one that runs the job, on which an input may be computed too.

 private:
  static Location working_folder();
  void on_warning(const std::string& text) override;

  Callbacks callbacks_;
  Respell respell_;
  Location first_folder_ = working_folder();
  bool is_folder_pinned_ = false;
  int planned_device_ = -1;
  mutable std::mutex progress_mutex_;
  Progress progress_;
  std::int64_t told_cells_ = 0;
  mutable std::mutex warnings_mutex_;
  std::vector<std::string> warnings_;
  std::set<std::string> known_warnings_;
};

}  // namespace rasterproc
