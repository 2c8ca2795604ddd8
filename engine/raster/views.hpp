#pragma once

#include <string_view>

#include "raster/raster.hpp"
#include "rasterproc/raster.hpp"

namespace rasterproc {

/// Throws a usage error, about `what`, unless the view is of memory in which each cell has its own
/// bytes. One that `may_repeat` can have steps of 0 as well.
void check_view(const ConstView& view, std::string_view what, bool may_repeat);

/// Whether they may share a byte. Views that lie side by side in rows, or are interleaved, do not.
bool overlap(const ConstView& a, const ConstView& b);

template <typename Void>
BasicView<Void> part_of(BasicView<Void> view, const Rect& cells) {
  view.data = view.address(cells.x, cells.y);
  view.size = cells.size();
  return view;
}

/// They have the same size and type.
void copy_cells(const ConstView& from, const View& to);

/// A band's values, or its mask, in a block.
View values_in(const Raster& raster, std::size_t band, std::byte* block);
View mask_in(const Raster& raster, std::size_t band, std::byte* block);

}  // namespace rasterproc
