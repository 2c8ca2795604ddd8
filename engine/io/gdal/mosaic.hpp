#pragma once

#include <cpl_minixml.h>

#include <filesystem>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// How far VRTs within VRTs are looked into.
constexpr int most_mosaic_depth = 8;

/// A file that a VRT takes cells from.
struct MosaicPart {
  std::string name;
  int band = 1;  ///< Its own.
  Rect taken;    ///< Its own cells.
  Rect cells;    ///< Those of the VRT that they give.

  /// Where its own first cell lies, which may be cropped away.
  [[nodiscard]] Point corner() const { return {cells.x - taken.x, cells.y - taken.y}; }
};

/// A raster's name as a VRT has it.
struct NamedSource {
  std::string name;
  std::filesystem::path folder;  ///< Where a relative name starts from.

  bool operator<(const NamedSource& other) const {
    return std::tie(name, folder) < std::tie(other.name, other.folder);
  }
};

/// Every raster that the XML of a VRT names. `folder` is where the VRT lies.
std::set<NamedSource> sources_in(const CPLXMLNode* vrt, const std::filesystem::path& folder);

/// What a VRT says that it is made of. Any other dataset is made of nothing.
class Mosaic {
 public:
  Mosaic(GDALDatasetH dataset, std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Size size() const { return size_; }

  [[nodiscard]] std::vector<MosaicPart> parts(int band) const;
  /// All that it names, for any band or to warp. GDAL lists only those that are plain files.
  [[nodiscard]] std::set<NamedSource> sources() const;
  [[nodiscard]] bool warps() const;
  [[nodiscard]] bool has_cutline() const;
  /// The files without a header that it reads bands from, each with the bytes that it needs there.
  [[nodiscard]] std::vector<std::pair<std::string, std::uint64_t>> raw_files() const;

 private:
  std::string path_;
  Size size_;
  CPLXMLTreeCloser tree_;
  std::vector<const CPLXMLNode*> bands_;
};

}  // namespace rasterproc
