#pragma once

#include "budget/planner.hpp"
#include "core/tile_grid.hpp"
#include "device/device.hpp"
#include "io/write/output_format.hpp"
#include "plan/scheduler.hpp"

namespace rasterproc {

/// All that is decided about a task on one device, before anything is allocated or written.
struct DevicePlan {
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

DevicePlan::File lay_out(const OpenedJob& task, const Product& product, Precision precision);

/// The precision on a device that has double.
Precision best_precision(const OpenedJob& task);

/// Compiles the kernels, since how large a tile may be depends on them.
DevicePlan plan_on_device(const OpenedJob& task, Device& device, const Warn& warn);

/// Plans for the smallest plan's device memory and a `share` of the rest of this one's, and changes
/// nothing that would change a result.
void plan_smaller(const OpenedJob& task, DevicePlan& blueprint, double share);

/// If most of what is read is halo.
void warn_of_waste(const Plan& plan, const OpenedJob& task, const Warn& warn);

}  // namespace rasterproc
