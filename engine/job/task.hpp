#pragma once

#include "job/inputs.hpp"
#include "kernel/call.hpp"
#include "raster/ground.hpp"

namespace rasterproc {

/// A job as far as it can be checked and worked out without a device.
struct Task {
  /// The job must outlive the task.
  Task(const Job& job, const Warn& warn);

  const Job& job;
  Inputs inputs;
  Rect window;
  Ground ground;
  Call call;
};

}  // namespace rasterproc
