#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

struct BandRequest {
  int number = 1;
  std::optional<double> nodata;  ///< Instead of the declared value.

  bool operator==(const BandRequest&) const = default;
};

/// Some bands of a raster that GDAL can open.
class FileSource : public Source {
 public:
  static std::unique_ptr<FileSource> open(const std::string& path,
                                          const std::vector<std::string>& open_options,
                                          const std::vector<BandRequest>& bands, const Warn& warn);

  /// The files that it is made of: side-cars and the parts of a mosaic too.
  [[nodiscard]] virtual std::vector<std::string> files() = 0;
};

/// Whether two descriptions mean the same horizontal CRS.
bool is_same_crs(const Crs& a, const Crs& b);

}  // namespace rasterproc
