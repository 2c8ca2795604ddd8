#include "run/run_context.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "pipeline/parallel.hpp"

namespace rasterproc {

Location RunContext::working_folder() {
  std::error_code removed;
  return std::filesystem::current_path(removed);
}

void RunContext::check_stop() {
  if (is_folder_pinned_ && working_folder() != first_folder_) {
    fail(ErrorKind::usage,
         "the process has left the folder {} during a job with relative paths; give absolute ones",
         first_folder_);
  }
  bool stops = false;
  if (callbacks_.should_stop) isolated([&] { stops = callbacks_.should_stop(); });
  if (stops) fail(ErrorKind::cancelled, "{}", stop_message);
}

void RunContext::report(const Plan& plan) {
  if (std::exchange(planned_device_, plan.device.index) != plan.device.index && callbacks_.on_plan)
    callbacks_.on_plan(plan);
}

void RunContext::expect(std::int64_t cells) {
  const std::scoped_lock lock(progress_mutex_);
  progress_.total_cells += cells;
}

void RunContext::advance(std::int64_t cells) {
  const std::scoped_lock lock(progress_mutex_);
  told_cells_ = std::max(told_cells_, progress_.done_cells += cells);
  if (callbacks_.on_progress)
    isolated([&] { callbacks_.on_progress({told_cells_, progress_.total_cells}); });
}

Progress RunContext::progress() const {
  const std::scoped_lock lock(progress_mutex_);
  return progress_;
}

void RunContext::restart_progress() {
  const std::scoped_lock lock(progress_mutex_);
  progress_ = {};
}

std::vector<std::string> RunContext::warnings() const {
  const std::scoped_lock lock(warnings_mutex_);
  return warnings_;
}

void RunContext::on_warning(const std::string& text) {
  const std::string warning = respell_(text);
  const std::scoped_lock lock(warnings_mutex_);
  if (!known_warnings_.insert(warning).second) return;
  warnings_.push_back(warning);
  if (callbacks_.on_warning) isolated([&] { callbacks_.on_warning(warning); });
}

}  // namespace rasterproc
