#pragma once

// Between the numbers in a file and the `real`s of a kernel. Each function works on the cells that
// a block and a plane have in common; `block_cells` are the block's, in the plane's coordinates.

#include <cstddef>

#include "raster/raster.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// A cell becomes NaN if it equals the nodata value in the band's own type, is not finite, or is
/// masked. The others are scaled and offset.
void unpack(const Raster& raster, std::size_t band, const std::byte* block, const Rect& block_cells,
            const PlaneView& plane);

[[nodiscard]] bool is_all_missing(const PlaneView& plane);

/// Rounds to the nearest, halves away from zero, and saturates. What is not finite becomes nodata
/// or is masked; a valid value that would become nodata moves to the nearest other value.
void pack(const PlaneView& plane, const Raster& raster, std::size_t band, std::byte* block,
          const Rect& block_cells);

/// An output has one mask, which hides a cell that any band lacks. This gives it to every band.
void merge_masks(const Raster& raster, std::byte* block);

}  // namespace rasterproc
