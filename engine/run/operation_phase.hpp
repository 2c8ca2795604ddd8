#pragma once

#include "job/opened_job.hpp"
#include "run/products.hpp"
#include "run/sweep_record.hpp"

namespace rasterproc {

/// One try at an operation on the whole raster.
struct OperationRun {
  const Phase& phase;
  OperationBudget budget;
  std::vector<std::size_t> results;  ///< The values that are wanted, whose stores are open.
  Location folder;                   ///< For its own working data.
  /// Makes the blocks of an operand that touch any of those cells, unless they have been made.
  std::function<void(std::size_t value, const std::vector<Rect>& cells)> need;
};

/// Runs the operation from its operands' stores into those of its results.
void run_operation(const OpenedJob& opened, const OperationRun& run, const Products& products,
                   Device& device, DeviceUsage& usage, ProgressShare& progress);

}  // namespace rasterproc
