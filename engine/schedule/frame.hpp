#pragma once

#include <span>

#include "rasterproc/geometry.hpp"
#include "rasterproc/report.hpp"

namespace rasterproc {

/// The geometry of a compiled pass: what it reads, what it computes, and in which work-groups.
struct PassShape {
  Halo halo;    ///< See Pass::halo.
  Halo margin;  ///< See Pass::margin.
  Occupancy occupancy;
  bool uses_global_id = false;  ///< See Program::uses_global_id.
  int row_step = 0;             ///< See Program::row_step.

  /// A launch covers a whole number of these units: a work-group, or a work-item's run of cells.
  [[nodiscard]] Size unit() const {
    return row_step > 0 ? Size{row_step, 1} : occupancy.work_group;
  }
};

/// The shape of every plane in a slot: a tile, its halo, and padding out to whole work-groups, so
/// that no work-item needs a bounds check. All planes share it, and so share coordinates.
struct Frame {
  Size size;
  Point origin;  ///< Where the tile's first cell lies.
};

Frame frame_for(std::span<const PassShape> passes, Size tile);

/// The cells of the frame that a pass is launched on. `tile` may be smaller than the frame's.
Rect launch_area(const PassShape& pass, Point origin, Size tile);

}  // namespace rasterproc
