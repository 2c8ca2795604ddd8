#pragma once

#include <optional>
#include <string>

#include "io/gdal/gdal.hpp"
#include "io/gdal/mosaic.hpp"

namespace rasterproc {

/// How to read a dataset so that each block in its files is decoded once.
struct ReadingPlan {
  Size block;
  std::optional<Size> part{};  ///< Of a mosaic: see BlockGrid.
  bool is_parallel = false;
  std::uint64_t codec_bytes = 0;  ///< For each reader.
};

/// `band` is one of those to be read.
ReadingPlan plan_reading(GDALDatasetH dataset, int band, const std::string& path,
                         const std::vector<MosaicPart>& parts);

/// Scanlines and small tiles are read several at a time: as many as make `least_cells`.
Size grouped(Size block, Size raster, std::int64_t least_cells = std::int64_t{1} << 18);

}  // namespace rasterproc
