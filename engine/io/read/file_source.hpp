// Reads an input that is given by its path, in any format that GDAL can open.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/job_context.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

class Mosaic;

/// What to read of a file, and how.
struct FileRequest {
  enum class Detail {
    all,
    cells,         ///< Without the georeferencing, which takes most of the time of opening.
    stored_values  ///< As a VRT reads a part: without its mask, scale, offset and own nodata value.
  };

  std::vector<BandRequest> bands;
  std::vector<std::string> open_options{};
  Detail detail = Detail::all;
  bool is_one_of_many = false;  ///< Whether its folder may be too large to list for each file.
  bool is_layer = false;        ///< Whether a block of it is held beside one of each other layer.
  /// If set, the source only describes this VRT, and cannot be read: GDAL is given its outline.
  const Mosaic* outlined = nullptr;
  /// The file's coarsest overview whose cells are at most this many times as wide is read instead.
  int shrink = 1;
  std::optional<Crs> crs{};  ///< Replaces the file's own.
};

/// Opens a raster. Throws if it cannot be read, and warns of what GDAL misreads.
std::unique_ptr<BlockSource> open_source(const std::string& path, const FileRequest& request,
                                         JobContext& context);

}  // namespace rasterproc
