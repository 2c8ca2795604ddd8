// Fills the part of a tile's halo that lies outside the raster.
#pragma once

#include "schedule/plane_view.hpp"

namespace rasterproc {

/// Completes a plane that holds the part of `wanted` that lies in the raster. The rest of `wanted`
/// is filled by the edge rule, and the padding round it is made missing.
///
/// `wanted` is a rectangle of the raster grown by a halo, so it holds every cell the rule copies.
void fill_surroundings(const PlaneView& plane, const Rect& wanted, Size raster, Edge edge);

}  // namespace rasterproc
