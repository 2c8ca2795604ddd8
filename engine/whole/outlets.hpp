#pragma once

#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

/// Where a gauge measures.
struct Outlet {
  Point cell;
  double moved_metres = 0;
};

/// Moves each of the gauges to the nearest centre, within the distance `snap` of the `numbers`,
/// whose value in `upstream` is at least half the greatest there. Its own cell is always among
/// those. Throws if all are missing.
std::vector<Outlet> outlets_of(const Sites& gauges, const Store& upstream, bool wraps,
                               const Numbers& numbers, const GroundMetric& metric,
                               JobContext& context);

}  // namespace rasterproc::operations
