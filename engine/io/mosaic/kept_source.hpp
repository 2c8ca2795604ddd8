#pragma once

#include "io/mosaic/part_cache.hpp"

namespace rasterproc {

/// The same raster, with its decoded blocks kept in `cache` from one sweep to the next. Several
/// sweeps may read it at once.
std::shared_ptr<BlockSource> kept_source(std::shared_ptr<BlockSource> source, PartCache& cache);

}  // namespace rasterproc
