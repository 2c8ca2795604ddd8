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

}  // namespace rasterproc
