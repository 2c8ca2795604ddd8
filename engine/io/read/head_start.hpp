#pragma once

#include <memory>

#include "raster/raster.hpp"

namespace rasterproc {

/// Returns a source with the same cells, which at once begins to decode the first blocks of `cells`
/// on threads of its own, so that this overlaps the start of a driver. It holds each block only
/// until that is read, and no more than `most_bytes`. `source` must allow several readers.
std::shared_ptr<BlockSource> with_head_start(std::shared_ptr<BlockSource> source, const Rect& cells,
                                             std::uint64_t most_bytes, int threads);

}  // namespace rasterproc
