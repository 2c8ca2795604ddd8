#pragma once

#include "io/vector/features.hpp"
#include "io/vector/layer.hpp"

namespace rasterproc {

/// The polygons, lines and points of any geometry, in its own coordinates, with its curves made
/// straight. Throws if a coordinate is not finite.
Shape parts_of_geometry(OGRGeometryH geometry, Placing placing);

}  // namespace rasterproc
