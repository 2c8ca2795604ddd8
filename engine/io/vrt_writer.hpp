#pragma once

#include <string>
#include <vector>

#include "rasterproc/geometry.hpp"

namespace rasterproc {

struct VrtPart {
  std::string name;  ///< Relative to the VRT.
  Rect cells;
};

/// A mosaic of like parts. The first is at the top left, and lends it the georeferencing, the bands
/// and the metadata; it lies at `first_path`.
std::string vrt_text(Size size, const std::vector<VrtPart>& parts, const std::string& first_path);

/// Whether GDAL opens it as a raster of that size.
bool is_raster_of(Size size, const std::string& path);

}  // namespace rasterproc
