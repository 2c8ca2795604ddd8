// Reads an input that is given by its path, in any format that GDAL can open.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/job_context.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// Opens those `bands` of a raster. Throws if it cannot be read, and warns of what GDAL misreads.
std::unique_ptr<BlockSource> open_source(const std::string& path,
                                         const std::vector<std::string>& open_options,
                                         const std::vector<BandRequest>& bands,
                                         JobContext& context);

}  // namespace rasterproc
