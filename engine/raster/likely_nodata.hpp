// Detects nodata values that an input uses but does not declare.
#pragma once

#include <optional>

#include "raster/raster.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// The first stored value among `cells` of `band` that is commonly used for nodata, as -9999 is.
std::optional<double> find_likely_nodata(const PlaneView& cells, const Band& band);

}  // namespace rasterproc
