#pragma once

#include <fmt/format.h>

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

  /// For the progress of phases that come before the outputs: how many cells those and the outputs
  /// will sweep, and that some more of the former are done.
  virtual void expect_cells(std::int64_t /*earlier*/, std::int64_t /*of_outputs*/) {}
  virtual void advance(std::int64_t /*cells*/) {}

  /// Serialises the calls into the caller's sources, sinks and datasets.
  std::mutex caller_mutex;

 private:
  virtual void on_warning(const std::string& /*text*/) {}
};

}  // namespace rasterproc
