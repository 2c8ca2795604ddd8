// The parts of a Cloud Optimized GeoTIFF's layout that differ from a plain GeoTIFF's.
#pragma once

#include <string>

#include "core/job_context.hpp"
#include "io/tiff/images.hpp"
#include "os/files.hpp"

namespace rasterproc {

/// The text between a COG's header and its directories, which tells GDAL of the layout.
std::string cog_preamble(bool has_mask);

/// Copies the blocks of `images` from `spool` to `file` at `start`, in a COG's order: smallest
/// overview first, and row by row. Updates their extents, and returns where the last ends.
std::uint64_t copy_in_cog_order(TiffImages& images, const os::File& spool, const os::File& file,
                                std::uint64_t start, int threads, JobContext& context);

}  // namespace rasterproc
