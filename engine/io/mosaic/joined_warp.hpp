#pragma once

#include <functional>
#include <memory>
#include <string>

#include "io/mosaic/part_cache.hpp"

namespace rasterproc {

/// Gives a key of the cache for a raster of that layout.
using NewKey = std::function<PartCache::Key(const Raster&)>;

/// Opens `from`, whose bands are reals, on the grid `to`, where other rasters may adjoin it.
///
/// An interpolation that lacks cells on one side flattens the ground there, which would show as a
/// seam. So `from` is first continued in straight lines past its valid cells, and the result is cut
/// back to those.
PartCache::Open joined_warp(const std::shared_ptr<BlockSource>& from, const Grid& to,
                            Resampling resampling, const std::string& name, PartCache& cache,
                            const NewKey& new_key);

/// The memory that each thread needs for a joined_warp of that many bands, besides `warping_bytes`.
std::uint64_t joining_bytes(std::size_t bands);

}  // namespace rasterproc
