// Checks, crops and copies strided views of cells in memory.
#pragma once

#include <string_view>

#include "raster/raster.hpp"
#include "rasterproc/raster.hpp"

namespace rasterproc {

/// Throws a usage error that names `what` if the view is empty or null, or its cells overlap. If
/// `may_repeat`, strides of 0 are allowed.
void check_view(const ConstView& view, std::string_view what, bool may_repeat);

/// Whether two views may share a byte. Views that are side by side or interleaved do not.
bool overlap(const ConstView& a, const ConstView& b);

template <typename Void>
BasicView<Void> part_of(BasicView<Void> view, const Rect& cells) {
  view.data = view.address(cells.x, cells.y);
  view.size = cells.size();
  return view;
}

/// Copies between views of the same size and type.
void copy_cells(const ConstView& from, const View& to);

/// A view of a band's values, or of its mask, in a block.
View values_in(const Raster& raster, std::size_t band, std::byte* block);
View mask_in(const Raster& raster, std::size_t band, std::byte* block);

/// Fills a block, as BlockSource::read does, band by band.
void read_bands(const BlockSource::BandReader& reader, const Raster& raster, const Rect& cells,
                const Rect& needed, std::byte* block);

/// Sets every cell to `value`, which the view's type must hold.
void fill_cells(const View& view, const NoData& value);

}  // namespace rasterproc
