#pragma once

#include <optional>
#include <string>

#include "core/job_context.hpp"
#include "io/mosaic/mosaic_source.hpp"
#include "io/read/file_source.hpp"

namespace rasterproc {

/// A plan that gives the cells of a VRT mosaic, which is open as `vrt` for that `request`. GDAL
/// goes through all the parts for each block, and keeps a copy of their list for each thread.
///
/// Nothing if the VRT does more than lay local files side by side, as gdalbuildvrt's do.
std::optional<MosaicPlan> plan_of_vrt(const std::string& path, const BlockSource& vrt,
                                      const FileRequest& request, JobContext& context);

}  // namespace rasterproc
