// Reading a dataset that the caller holds open.

#pragma once

#include <memory>
#include <mutex>

#include "io/read/file_source.hpp"
#include "rasterproc/raster.hpp"

namespace rasterproc {

/// What messages call it.
std::string name_of(GdalDataset dataset);

/// The names of the rasters and files that it is made of.
std::vector<std::string> files_under(GdalDataset dataset);

/// Through GDAL's cache, where the caller's unsaved changes may be.
std::unique_ptr<BlockSource> dataset_source(GdalDataset dataset,
                                            const std::vector<BandRequest>& bands,
                                            std::mutex& caller_mutex, const Warn& warn);

}  // namespace rasterproc
