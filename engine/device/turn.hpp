#pragma once

#include <functional>

#include "device/opencl.hpp"

namespace rasterproc {

/// Keeps the launches of one in-order queue from overlapping those of any other in the process.
class Turn {
 public:
  /// If it is not `needed`, it never waits.
  explicit Turn(bool needed) : needed_(needed) {}
  /// The queue must be idle by now.
  ~Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  /// Waits until no other queue has a launch under way, then calls `enqueue` for this one's next.
  cl::Event take(const std::function<cl::Event()>& enqueue);

 private:
  bool needed_;
  cl::Event last_launch_;
};

}  // namespace rasterproc
