#pragma once

// How large may a tile be? As large as keeps bill.hpp's bill within its limits. But the budget is
// a ceiling, not a size to aim for: of the layouts beneath it, this takes the one likely fastest.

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

/// With `fixed_tile`, only the rest of the layout is chosen. If nothing fits, throws a budget error
/// that says what is needed and what there is.
Budget plan_budget(const Limits& limits, const Workload& work,
                   std::optional<Size> fixed_tile = std::nullopt);

}  // namespace rasterproc
