#pragma once

#include <optional>
#include <string>

#include "io/gdal/mosaic.hpp"

namespace rasterproc {

/// How to read a dataset so that each block in its files is decoded once.
struct ReadingPlan {
  Size block;
  std::optional<Size> part{};     ///< The size of a mosaic's parts: see BlockGrid.
  bool is_parallel = false;       ///< Whether several threads may read, each with its own handle.
  std::uint64_t codec_bytes = 0;  ///< The memory that each reader needs besides the block.
};

/// Plans from the layout of the first `band` to be read, and its `parts` if in a mosaic.
ReadingPlan plan_reading(GDALDatasetH dataset, int band, const std::string& path,
                         const std::vector<MosaicPart>& parts, std::int64_t least_cells);

/// Aligns the plan's blocks with those of a mosaic's parts, if the parts' `corners` form a regular
/// grid, as most do. Otherwise some of the parts' blocks serve several of ours.
void align_with_parts(Size raster, const std::vector<Point>& corners, Size part_size,
                      Size part_block, std::int64_t least_cells, ReadingPlan& plan);

/// The cells that make a block worth a read of its own. With many bands, few cells do.
std::int64_t least_block_cells(std::size_t bands);

/// Doubles a scanline or small tile until it has `least_cells`, or covers the raster.
Size grouped(Size block, Size raster, std::int64_t least_cells);

}  // namespace rasterproc
