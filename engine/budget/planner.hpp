#pragma once

// The planner sizes the tile. A layout fits if its bill (bill.hpp) is within the limits, which are
// ceilings and not targets: of the layouts that fit, the planner takes the one likely fastest.

#include <optional>
#include <string>

#include "budget/bill.hpp"

namespace rasterproc {

struct Budget {
  Layout layout;
  Bill bill;
  /// The Limit that rules out a better layout; else "tile_option", "raster" (one tile covers it) or
  /// "speed" (a larger tile would fit, and be no faster).
  std::string limited_by;
};

/// Chooses a job's layout, or with `fixed_tile` all of it but the tile. If nothing fits, throws a
/// budget error that says what is needed and what is available.
Budget plan_budget(const Limits& limits, const Workload& work,
                   std::optional<Size> fixed_tile = std::nullopt);

}  // namespace rasterproc
