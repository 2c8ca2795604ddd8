// What a VRT is made of, read from its XML without opening the parts.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "core/location.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// The deepest nesting of VRTs that is followed.
constexpr int most_mosaic_depth = 8;

/// A file that a VRT takes cells from.
struct MosaicPart {
  std::string name;
  int band = 1;  ///< The band's number in the part.
  Rect taken;    ///< The cells that are used, in the part's coordinates.
  Rect cells;    ///< Where those cells lie in the VRT.

  /// Where the part's first cell would lie in the VRT, even if it is cropped away.
  [[nodiscard]] Point corner() const { return {cells.x - taken.x, cells.y - taken.y}; }
};

/// The name of a raster, as it is written in a VRT.
struct NamedSource {
  std::string name;
  Location folder;  ///< Where a relative name starts from.

  bool operator<(const NamedSource& other) const {
    return std::tie(name, folder) < std::tie(other.name, other.folder);
  }
};

/// The parts and sources of a VRT. A dataset of any other format has none.
class Mosaic {
 public:
  Mosaic(GDALDatasetH dataset, std::string path);
  /// Reads a VRT's file without GDAL's driver, and so takes its XML just as it is written.
  explicit Mosaic(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Size size() const { return size_; }

  [[nodiscard]] const CPLXMLNode* root() const;  ///< Null unless it is a VRT.
  [[nodiscard]] const std::vector<const CPLXMLNode*>& bands() const { return bands_; }

  /// One for each of the band's elements that has a place in the VRT.
  [[nodiscard]] const std::vector<MosaicPart>& parts(int band) const;
  /// The VRT's XML with only the first part of each band, which GDAL opens in no time.
  [[nodiscard]] std::string outline() const;
  /// Every raster that a band or a warp names. GDAL's own list has only the plain files.
  [[nodiscard]] std::set<NamedSource> sources() const;
  /// The VRT's XML with each source under the name that `rename` gives it, if any name changes.
  [[nodiscard]] std::optional<std::string> renamed(
      const std::function<std::string(const std::string&)>& rename) const;
  [[nodiscard]] bool warps() const;
  [[nodiscard]] bool has_cutline() const;
  /// The headerless files that raw bands are read from, each with the least size it must have.
  [[nodiscard]] std::vector<std::pair<std::string, std::uint64_t>> raw_files() const;

 private:
  void find_bands();

  std::string path_;
  Size size_;
  CPLXMLTreeCloser tree_;
  std::vector<const CPLXMLNode*> bands_;
  mutable std::map<int, std::vector<MosaicPart>> parts_;  ///< By band, once they are asked for.
};

}  // namespace rasterproc
