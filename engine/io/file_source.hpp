#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

struct BandRequest {
  int number = 1;                ///< Or Input::all_bands, in a request that is the only one.
  std::optional<NoData> nodata;  ///< Instead of the declared value.
};

/// Some bands of a raster that GDAL can open.
std::unique_ptr<BlockSource> open_source(const std::string& path,
                                         const std::vector<std::string>& open_options,
                                         const std::vector<BandRequest>& bands, const Warn& warn);

/// From WKT, a PROJ string or a code. Throws a usage error if it is none of those.
Crs parse_crs(const std::string& text);

/// Whether two descriptions mean the same horizontal CRS.
bool is_same_crs(const Crs& a, const Crs& b);

}  // namespace rasterproc
