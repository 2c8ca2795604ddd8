#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <tuple>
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

/// A raster's name as a VRT has it.
struct NamedSource {
  std::string name;
  std::filesystem::path folder;  ///< Where a relative name starts from.

  bool operator<(const NamedSource& other) const {
    return std::tie(name, folder) < std::tie(other.name, other.folder);
  }
};

/// All that a VRT names, for any band or to warp. GDAL lists only those that are plain files.
std::set<NamedSource> sources_of(GDALDatasetH dataset, const std::string& path);

}  // namespace rasterproc
