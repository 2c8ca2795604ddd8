// Warnings of a result that is what was asked for, but probably not what was meant.

#pragma once

#include <atomic>

#include "job/task.hpp"

namespace rasterproc {

/// For a task that depends on how large its cells are on the ground.
void doubt_the_ground(const Task& task, const Warn& warn);

void doubt_palettes(const Task& task, const Warn& warn);

void doubt_given_nodata(const Task& task, const Warn& warn);

/// Watches the inputs for a value such as -9999 that nothing marks as missing.
class NodataSuspicion {
 public:
  /// The arguments must outlive it.
  NodataSuspicion(const Task& task, const Warn& warn) : task_(task), warn_(warn) {}

  /// For several threads at once.
  void look_at(std::size_t input, const PlaneView& cells);

 private:
  const Task& task_;
  const Warn& warn_;
  std::atomic<bool> has_warned_ = false;
};

}  // namespace rasterproc
