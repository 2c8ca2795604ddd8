#pragma once

#include <functional>

#include "device/driver/opencl.hpp"

namespace rasterproc {

/// Keeps the launches of one in-order queue from overlapping those of any other in the process.
class LaunchLock {
 public:
  /// A lock that is not `needed` never waits.
  explicit LaunchLock(bool needed) : needed_(needed) {}
  /// The queue must be idle when its lock is destroyed.
  ~LaunchLock();
  LaunchLock(const LaunchLock&) = delete;
  LaunchLock& operator=(const LaunchLock&) = delete;

  /// Waits until no other queue has a launch under way, then calls `enqueue` to start one.
  cl::Event take(const std::function<cl::Event()>& enqueue);

 private:
  bool needed_;
  cl::Event last_launch_;
};

}  // namespace rasterproc
