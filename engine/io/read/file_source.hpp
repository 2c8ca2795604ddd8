#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "core/job_context.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// Some bands of a raster that GDAL can open.
std::unique_ptr<BlockSource> open_source(const std::string& path,
                                         const std::vector<std::string>& open_options,
                                         const std::vector<BandRequest>& bands,
                                         JobContext& context);

}  // namespace rasterproc
