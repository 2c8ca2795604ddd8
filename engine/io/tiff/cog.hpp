#pragma once

#include <functional>
#include <string>

#include "core/job_context.hpp"
#include "core/system.hpp"
#include "io/tiff/images.hpp"

namespace rasterproc {

/// What stands between a COG's header and its directories, and tells GDAL of its layout.
std::string cog_preamble(bool has_mask);

/// Copies the blocks of `images` from `spool` to `file`, from `start` on, in a COG's order: from
/// the smallest overview up, and row by row. Updates their extents, and returns where the last
/// ends.
std::uint64_t copy_in_cog_order(TiffImages& images, const os::File& spool, const os::File& file,
                                std::uint64_t start, int threads, JobContext& context);

}  // namespace rasterproc
