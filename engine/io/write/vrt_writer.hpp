// Writes and checks the VRT that joins the parts of a split job into one raster.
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

/// The XML of a mosaic of `parts` with equal bands. The first part, which is at the top left and is
/// opened at `first_path`, supplies the georeferencing, the bands and the metadata.
std::string vrt_text(Size size, const std::vector<VrtPart>& parts, const std::string& first_path);

/// The names of the parts as a VRT file spells them. Empty if the file is not a VRT.
std::vector<std::string> part_names_in(const std::string& vrt);

/// Throws if other programs would misread a VRT of that type.
void check_vrt_holds(PixelType type);

/// Whether `path` opens as a GeoTIFF of that size, and is long enough to hold all its blocks.
bool is_whole_tiff(Size size, const std::string& path);

}  // namespace rasterproc
