#pragma once

#include "budget/planner.hpp"
#include "core/schedule.hpp"
#include "core/tile_grid.hpp"
#include "device/device.hpp"
#include "io/output_format.hpp"
#include "job/task.hpp"
#include "kernel/generate.hpp"

namespace rasterproc {

/// All that is decided about a task on one device, before anything is allocated or written.
struct Blueprint {
  OutputFormat format;
  Raster output;
  Target target;
  Schedule schedule;
  Limits limits;
  Workload work;
  Budget budget;

  [[nodiscard]] TileGrid tiles() const;
  /// As the user sees it.
  [[nodiscard]] Plan plan() const;
};

/// Compiles the kernel, since how large a tile may be depends on it.
Blueprint make_blueprint(const Task& task, Device& device, const Warn& warn);

/// Plans for a `divisor`th of the device memory that tiles can spare, and changes nothing that
/// would change a result. Leaves the plan as it is if there is none so small.
void plan_smaller(const Task& task, Blueprint& blueprint, int divisor);

}  // namespace rasterproc
