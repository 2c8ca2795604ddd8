// Detects nodata values that an input uses but does not declare.
#pragma once

#include <optional>

#include "raster/raster.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// The first stored value among `cells` of `band` that is commonly used for nodata, as -9999 is.
/// Most bands need no search if unpack() has found that they have no large cells.
std::optional<double> find_likely_nodata(const PlaneView& cells, const Band& band,
                                         bool has_large_cells);

}  // namespace rasterproc
