// Reading a dataset that the caller holds open.

#pragma once

#include <memory>
#include <mutex>

#include "core/job_context.hpp"
#include "io/read/file_source.hpp"
#include "rasterproc/raster.hpp"

namespace rasterproc {

/// Through GDAL's cache, where the caller's unsaved changes may be.
std::unique_ptr<BlockSource> dataset_source(GdalDataset dataset,
                                            const std::vector<BandRequest>& bands,
                                            JobContext& context);

}  // namespace rasterproc
