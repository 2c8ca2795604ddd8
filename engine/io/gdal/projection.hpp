// Takes boxes from one CRS to another.
#pragma once

#include <memory>
#include <string>

#include "raster/grid.hpp"
#include "rasterproc/job.hpp"

class OGRCoordinateTransformation;

namespace rasterproc {

/// Null if coordinates are the same in both. Throws if there is no way from one to the other.
std::unique_ptr<OGRCoordinateTransformation> transformation(const Crs& from, const Crs& to);

/// Whether coordinates in one CRS mean the same in the other. An unknown CRS agrees with any.
bool crs_agree(const Crs& a, const Crs& b);

/// The least box in the CRS `to` that holds a box of the CRS `from`.
BoundingBox box_in(const Crs& to, const BoundingBox& box, const Crs& from);

}  // namespace rasterproc
