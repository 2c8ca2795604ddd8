#pragma once

#include "schedule/plane_view.hpp"

namespace rasterproc {

/// Completes a plane that holds the part of `wanted` that lies in the raster. The rest of `wanted`
/// is filled by the edge rule, and the padding round it is made missing.
///
/// `wanted` is a rectangle within the raster grown by a halo, so all that the rule needs is there.
void fill_surroundings(const PlaneView& plane, const Rect& wanted, Size raster, Edge edge);

}  // namespace rasterproc
