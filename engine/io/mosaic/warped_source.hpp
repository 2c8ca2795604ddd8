#pragma once

#include <memory>
#include <string>

#include "io/mosaic/part_cache.hpp"

namespace rasterproc {

constexpr Size warped_block{512, 512};

/// The memory that each thread needs to warp a block.
constexpr std::uint64_t warping_bytes = Resampler::host_bytes + 2 * mib;

/// How many cells of `to` one cell of `from` is wide and high, in the middle of where both are, or
/// at a usual place if the middle is like a pole.
std::array<double, 2> magnification(const Grid& from, const Grid& to, const std::string& name);

/// A raster on another grid, through the cache's Resampler, which must expect the method. Its cells
/// are reals, and do not depend on which others are read. `key` is the cache's for the blocks of
/// `from`.
std::unique_ptr<BlockSource> warped_source(std::shared_ptr<BlockSource> from, const Grid& to,
                                           Resampling resampling, const std::string& name,
                                           PartCache& cache, PartCache::Key key);

}  // namespace rasterproc
