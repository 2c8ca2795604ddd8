#pragma once

#include "budget/planner.hpp"
#include "core/tile_grid.hpp"
#include "device/device.hpp"
#include "io/output_format.hpp"
#include "job/scheduler.hpp"

namespace rasterproc {

/// All that is decided about a task on one device, before anything is allocated or written.
struct Blueprint {
  struct File {
    OutputFormat format;
    Raster raster;
  };

  std::vector<File> files;  ///< One for each product.
  Target target;
  Scheduled scheduled;
  Limits limits;
  Workload work;
  Budget budget;

  [[nodiscard]] TileGrid tiles() const;
  /// As the user sees it.
  [[nodiscard]] Plan plan() const;
};

/// Compiles the kernels, since how large a tile may be depends on them.
Blueprint make_blueprint(const Task& task, Device& device, const Warn& warn);

/// Plans for a `divisor`th of the device memory that tiles can spare, and changes nothing that
/// would change a result. Leaves the plan as it is if there is none so small.
void plan_smaller(const Task& task, Blueprint& blueprint, int divisor);

}  // namespace rasterproc
