// Warnings of a result that is what was asked for, but probably not what was meant.

#pragma once

#include <atomic>

#include "run/opened_job.hpp"

namespace rasterproc {

/// For a task that depends on how large its cells are on the ground.
void warn_about_ground(const OpenedJob& task, const Warn& warn);

void warn_about_palettes(const OpenedJob& task, const Warn& warn);

void warn_about_given_nodata(const OpenedJob& task, const Warn& warn);

/// Watches the inputs for a value such as -9999 that nothing marks as missing.
class UndeclaredNodataScan {
 public:
  /// The arguments must outlive it.
  UndeclaredNodataScan(const OpenedJob& task, const Warn& warn) : task_(task), warn_(warn) {}

  /// For several threads at once.
  void look_at(std::size_t input, const PlaneView& cells);

 private:
  const OpenedJob& task_;
  const Warn& warn_;
  std::atomic<bool> has_warned_ = false;
};

}  // namespace rasterproc
