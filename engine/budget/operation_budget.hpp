// Sizes the tiles of an operation on the whole raster, which works in the host's memory.
#pragma once

#include "budget/limits.hpp"

namespace rasterproc {

/// What an operation needs, as plain numbers.
struct OperationLoad {
  Size raster;
  std::uint64_t border_bytes = 0;  ///< For each cell on the border of a tile.
  /// For each cell of a whole column of tiles, if a thread holds one.
  std::uint64_t column_bytes = 0;
  /// For each cell, in all the stored results that any one of the job's sweeps reads.
  std::uint64_t stored_bytes = 0;
};

struct OperationBudget {
  Size tile;
  int threads = 1;
  std::uint64_t border_allowance = 0;  ///< What the borders take beyond this goes to the disk.
  std::uint64_t spilled_bytes = 0;     ///< The most that goes to the disk.
  std::uint64_t host_bytes = 0;        ///< The most memory that the operation holds.
};

/// Throws a budget error if not even one thread fits. Of the limits, only the host's matter.
OperationBudget plan_operation(const Limits& limits, const OperationLoad& load,
                               std::optional<Size> tile);

}  // namespace rasterproc
