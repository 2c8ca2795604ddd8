#include "run/run_context.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "pipeline/parallel.hpp"

namespace rasterproc {

std::filesystem::path RunContext::working_folder() {
  std::error_code removed;
  return std::filesystem::current_path(removed);
}

void RunContext::check_stop() {
  if (is_folder_pinned_ && working_folder() != first_folder_) {
    fail(ErrorKind::usage,
         "the process has left the folder {} during a job with relative paths; give absolute ones",
         first_folder_.string());
  }
  bool stops = false;
  if (callbacks_.should_stop) isolated([&] { stops = callbacks_.should_stop(); });
  if (stops) fail(ErrorKind::cancelled, "{}", stop_message);
}

void RunContext::report(const Plan& plan) const {
  if (callbacks_.on_plan) callbacks_.on_plan(plan);
}

void RunContext::report(const Progress& progress) {
  has_written_ = progress.done_cells > 0;
  if (callbacks_.on_progress) isolated([&] { callbacks_.on_progress(progress); });
}

std::vector<std::string> RunContext::warnings() const {
  const std::scoped_lock lock(mutex_);
  return warnings_;
}

void RunContext::on_warning(const std::string& text) {
  const std::string warning = respell_(text);
  const std::scoped_lock lock(mutex_);
  if (!known_warnings_.insert(warning).second) return;
  warnings_.push_back(warning);
  if (callbacks_.on_warning) isolated([&] { callbacks_.on_warning(warning); });
}

}  // namespace rasterproc
