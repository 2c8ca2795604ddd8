#pragma once

#include <algorithm>
#include <span>

#include "rasterproc/geometry.hpp"
#include "rasterproc/report.hpp"

namespace rasterproc {

/// The geometry of a compiled pass: what it reads, what it computes, and in which work-groups.
struct PassShape {
  Halo halo;    ///< See Pass::halo.
  Halo margin;  ///< See Pass::margin.
  Occupancy occupancy;
  bool uses_global_id = false;      ///< See Program::uses_global_id.
  int row_step = 0;                 ///< See Program::row_step.
  std::int64_t block_side = 0;      ///< See Program::block_side.
  std::uint64_t scratch_bytes = 0;  ///< See Program::scratch_bytes.

  /// A launch covers a whole number of these units: a block, a work-item's run of cells, or a
  /// work-group.
  [[nodiscard]] Size unit() const {
    if (block_side > 0) return {block_side, block_side};
    return row_step > 0 ? Size{row_step, 1} : occupancy.work_group;
  }

  /// The work-items of a launch on an area of whole units.
  [[nodiscard]] Size items_for(Size area) const;

  /// How many work-groups share the blocks of a launch: no more than can run at once.
  [[nodiscard]] std::int64_t groups_for(Size area) const {
    return std::min(area.area() / unit().area(), occupancy.running_groups);
  }
};

/// The shape of every plane in a slot: a tile, its halo, and padding out to whole work-groups, so
/// that no work-item needs a bounds check. All planes share it, and so share coordinates.
struct Frame {
  Size size;
  Point origin;                     ///< Where the tile's first cell lies.
  std::uint64_t scratch_bytes = 0;  ///< What the groups of the neediest pass work in.
};

Frame frame_for(std::span<const PassShape> passes, Size tile);

/// The cells of the frame that a pass is launched on. `tile` may be smaller than the frame's.
Rect launch_area(const PassShape& pass, Point origin, Size tile);

}  // namespace rasterproc
