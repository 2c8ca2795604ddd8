// Warnings of a result that is what was asked for, but probably not what was meant.

#pragma once

#include <atomic>

#include "job/opened_job.hpp"

namespace rasterproc {

/// Warns of what the inputs' metadata shows: doubtful units, coordinates or projection, a palette,
/// bands that a kernel will not see, and a given nodata value that no cell can have.
void warn_about_inputs(const OpenedJob& opened, JobContext& context);

/// Watches the inputs' cells for a value such as 65535 that nothing marks as missing, and for
/// labels that a double cannot hold.
class CellWatch {
 public:
  /// The arguments must outlive the scan.
  CellWatch(const OpenedJob& opened, JobContext& context);

  /// Warns at most once for the job. Several threads may call it at once.
  void look_at(std::size_t plane, const PlaneView& cells, bool has_large_cells);

 private:
  const Inputs& inputs_;
  JobContext& context_;
  bool tells_labels_apart_;
  std::atomic<bool> has_warned_ = false;
};

}  // namespace rasterproc
