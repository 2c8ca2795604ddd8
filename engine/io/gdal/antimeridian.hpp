// Keeps grids together where a CRS's x starts again, as longitude does at the antimeridian.
#pragma once

#include <string>
#include <vector>

#include "raster/grid.hpp"

namespace rasterproc {

/// The least and the greatest x of a grid that has a geotransform.
using XSpan = std::array<double, 2>;
XSpan x_span_of(const Grid& grid);

/// What to add to the x of each span so that they lie side by side. It is 0 for all unless they
/// leave a gap of over half the globe.
std::vector<double> shifts_to_gather(const std::vector<XSpan>& spans, const Crs& crs);

/// What to add to the x of `span`, if it lies apart from `other`, to bring it nearest to that.
double shift_toward(const XSpan& span, const XSpan& other, const Crs& crs);

}  // namespace rasterproc
