#pragma once

#include "core/stopwatch.hpp"
#include "io/publish/atomic_output.hpp"
#include "job/opened_job.hpp"
#include "job/resources.hpp"

namespace rasterproc {

/// All that is unfinished of a delivery, under lock for as long as it lives. It goes with its
/// contents, unless it is kept for a later run.
///
/// Each output is made in a folder beside it, since a rename cannot cross file systems. The earlier
/// phases' files lie in the first of those folders, or under Job::temp_dir.
class WorkFolder {
 public:
  /// Throws if an output may not be written, or another job is writing it. A job that is_per_file()
  /// has a folder for its phases and its list of finished tables, and one more for each file's
  /// delivery.
  WorkFolder(const OpenedJob& opened, const Delivery& delivery);

  /// Removes what an earlier run has left, unless the delivery resumes. Call it before the work.
  void begin(JobContext& context);

  /// For an output that is a path.
  [[nodiscard]] AtomicOutput& files_of(std::size_t output) const { return *outputs_.at(output); }
  /// Where the earlier phases' files are, after begin(). Empty if no later run could take them up.
  [[nodiscard]] Location phases() const { return phases_ ? phases_->path() : Location(); }
  /// Where to put files that no later run takes up.
  [[nodiscard]] const Location& scratch() const { return scratch_; }

  /// Whether a later run is expected, or so much work has been done that it should not be lost.
  [[nodiscard]] bool is_worth_saving() const;
  /// Keeps the folder after the job has failed so, if that is of use. Returns whether it is kept.
  bool keep_after(const Error& error, std::int64_t done_cells);
  /// Lets the phases' files go, once the outputs are published.
  void finish();

 private:
  [[nodiscard]] std::vector<LockedFolder*> folders();

  std::string name_;
  bool resumes_;
  bool may_keep_;
  bool is_kept_ = false;
  Stopwatch working_;
  Location scratch_;
  Location phases_path_;
  std::vector<std::unique_ptr<AtomicOutput>> outputs_;
  std::optional<LockedFolder> phases_;  ///< It may lie in an output's folder, so it goes first.
};

/// Warns if that much temporary data may not fit in the folder, and throws if it hardly can.
void check_temporary_space(const Location& folder, std::uint64_t most_bytes, JobContext& context);

}  // namespace rasterproc
