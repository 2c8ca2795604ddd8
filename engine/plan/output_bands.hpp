#pragma once

#include "plan/graph.hpp"

namespace rasterproc {

/// The nodata value for a type that cannot hold the kernel's own, or has none.
NoData spare_value(PixelType type);

/// The bands of one of the graph's outputs. They share one type and one nodata value, as a
/// GeoTIFF's must. Missing floats are NaN unless the output `declares_nodata`, as a file does.
std::vector<Band> output_bands(const Graph& graph, const Graph::Output& result,
                               const Output& output, bool declares_nodata, Precision precision);

}  // namespace rasterproc
