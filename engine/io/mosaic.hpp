#pragma once

#include <string>
#include <vector>

#include "io/gdal.hpp"

namespace rasterproc {

/// A file that a VRT takes cells from.
struct MosaicPart {
  std::string name;
  Rect cells;    ///< Those of the VRT that it gives.
  Point corner;  ///< Where its own first cell lies, which may be cropped away.
};

/// Those of the first band. None unless the dataset is a VRT that is put together from parts.
std::vector<MosaicPart> parts_of(GDALDatasetH dataset, const std::string& path);

}  // namespace rasterproc
