#pragma once

#include <optional>

#include "raster/raster.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// A stored value that programs mark missing cells with, if one of `cells`, which are of `band`,
/// has it.
std::optional<double> find_likely_nodata(const PlaneView& cells, const Band& band);

}  // namespace rasterproc
