#pragma once

#include <optional>
#include <string>

#include "core/job_context.hpp"
#include "io/mosaic/mosaic_source.hpp"
#include "io/read/file_source.hpp"

namespace rasterproc {

/// A VRT mosaic whose parts the engine reads itself. GDAL goes through all the parts for each
/// block, and keeps a copy of their list for each thread.
struct PlainVrt {
  Raster raster;  ///< As GDAL describes it.
  MosaicPlan plan;
  /// The names of the parts that have some of those cells.
  std::function<std::vector<std::string>(const Rect&)> parts_under;
};

/// Nothing if `path` is no VRT, or one that does more than lay local files side by side, as
/// gdalbuildvrt's do.
std::optional<PlainVrt> open_plain_vrt(const std::string& path, const FileRequest& request,
                                       JobContext& context);

}  // namespace rasterproc
