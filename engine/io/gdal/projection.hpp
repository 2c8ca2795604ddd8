// Takes points and boxes from one CRS to another.
#pragma once

#include <memory>
#include <string>

#include "io/gdal/crs.hpp"
#include "raster/grid.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

struct DestroyTransformation {
  void operator()(void* way) const;
};
/// Owns an OGRCoordinateTransformationH.
using Transformation = std::unique_ptr<void, DestroyTransformation>;

/// Null if coordinates are the same in both. Throws if there is no way from one to the other.
Transformation transformation(const Crs& from, const Crs& to);

/// Whether coordinates in one CRS mean the same in the other. An unknown CRS agrees with any.
bool crs_agree(const Crs& a, const Crs& b);

/// The least box in the CRS `to` that holds a box of the CRS `from`.
BoundingBox box_in(const Crs& to, const BoundingBox& box, const Crs& from);

}  // namespace rasterproc
