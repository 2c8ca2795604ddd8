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

void RunContext::expect_cells(std::int64_t earlier, std::int64_t of_outputs) {
  earlier_.total_cells = earlier_.done_cells + earlier;
  of_outputs_.total_cells = of_outputs;
  tell_progress();
}

void RunContext::advance(std::int64_t cells) {
  const std::scoped_lock lock(progress_mutex_);
  earlier_.done_cells += cells;
  tell_progress();
}

void RunContext::report(const Progress& progress) {
  has_written_ = progress.done_cells > 0;
  of_outputs_ = progress;
  tell_progress();
}

void RunContext::tell_progress() const {
  const Progress all{earlier_.done_cells + of_outputs_.done_cells,
                     earlier_.total_cells + of_outputs_.total_cells};
  if (callbacks_.on_progress) isolated([&] { callbacks_.on_progress(all); });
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
