#pragma once

#include "budget/limits.hpp"

namespace rasterproc {

/// The shape of every plane in a slot: a tile, its halo, and padding out to whole work-groups, so
/// that no work-item needs a bounds check. All planes share it, and so share coordinates.
struct Frame {
  Size size;
  Point origin;  ///< Where the tile's first cell lies.
};

Frame frame_for(const std::vector<PassLoad>& passes, Size tile);

/// The cells of the frame that a pass's work-items stand on, for a tile up to the frame's own.
Rect launch_area(const PassLoad& pass, Point origin, Size tile);

}  // namespace rasterproc
