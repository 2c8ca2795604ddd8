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
    OutputFormat format;  ///< Empty for an output that is borrowed.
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

Blueprint::File lay_out(const Task& task, const Product& product, Precision precision);

/// The precision on a device that has double.
Precision best_precision(const Task& task);

/// Compiles the kernels, since how large a tile may be depends on them.
Blueprint make_blueprint(const Task& task, Device& device, const Warn& warn);

/// Plans for the smallest plan's device memory and a `share` of the rest of this one's, and changes
/// nothing that would change a result.
void plan_smaller(const Task& task, Blueprint& blueprint, double share);

/// If most of what is read is halo.
void warn_of_waste(const Plan& plan, const Task& task, const Warn& warn);

}  // namespace rasterproc
