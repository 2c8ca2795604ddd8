#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <string>

namespace rasterproc {

/// A job's link to its caller: it takes warnings, and says when to stop. Each job has one, which
/// outlives the job's sources and sinks and may be used from any thread.
///
/// This base class drops warnings and never stops, which suits a trial whose result nobody sees.
class JobContext {
 public:
  JobContext() = default;
  JobContext(const JobContext&) = delete;
  JobContext& operator=(const JobContext&) = delete;
  virtual ~JobContext() = default;

  /// Tells the user what they should know but need not stop for. The text is as for fail().
  template <typename... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) {
    on_warning(fmt::format(format, std::forward<Args>(args)...));
  }

  /// Throws if the job must end. Long work calls this several times a second.
  virtual void check_stop() {}

  /// expect() adds to the cells to be swept, and advance() to those swept. See ProgressShare.
  virtual void expect(std::int64_t /*cells*/) {}
  virtual void advance(std::int64_t /*cells*/) {}

  /// Serialises the calls into the caller's sources, sinks and datasets.
  std::mutex caller_mutex;

 private:
  virtual void on_warning(const std::string& /*text*/) {}
};

/// The context for work within a job whose progress is counted elsewhere.
class InnerContext : public JobContext {
 public:
  explicit InnerContext(JobContext& outer) : outer_(outer) {}

  void check_stop() override { outer_.check_stop(); }

 protected:
  void on_warning(const std::string& text) override { outer_.warn("{}", text); }

 private:
  JobContext& outer_;
};

/// A part of a job's progress, which any thread may advance.
class ProgressShare {
 public:
  ProgressShare(JobContext& job, std::int64_t cells) : context(job), cells_(cells) {
    context.expect(cells);
  }

  [[nodiscard]] std::int64_t done() const { return done_; }
  void advance(std::int64_t cells) {
    done_ += cells;
    context.advance(cells);
  }
  /// Advances until that many cells are done. For one thread at a time.
  void reach(std::int64_t cells) {
    advance(std::clamp(cells, done(), std::max(cells_, done())) - done());
  }
  /// Counts work as not done, since it must be done again.
  void go_back_to(std::int64_t cells) { advance(cells - done()); }
  void finish() { reach(cells_); }

  JobContext& context;

 private:
  std::int64_t cells_;
  std::atomic<std::int64_t> done_ = 0;
};

}  // namespace rasterproc
