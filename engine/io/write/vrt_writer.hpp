#pragma once

#include <string>
#include <vector>

#include "rasterproc/geometry.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

struct VrtPart {
  std::string name;  ///< Relative to the VRT.
  Rect cells;
};

/// A mosaic of like parts. The first is at the top left, and lends it the georeferencing, the bands
/// and the metadata; it lies at `first_path`.
std::string vrt_text(Size size, const std::vector<VrtPart>& parts, const std::string& first_path);

/// The names of the parts in a VRT file, as they are written there. None if it is not one.
std::vector<std::string> part_names_in(const std::string& vrt);

/// Throws if other programs would misread a VRT of that type.
void check_vrt_holds(PixelType type);

/// Whether GDAL opens it as a GeoTIFF of that size, and it is long enough for its blocks.
bool is_whole_tiff(Size size, const std::string& path);

}  // namespace rasterproc
