// Fills the part of a tile's halo that lies outside the raster.
#pragma once

#include <vector>
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// Cells of the raster that a plane holds `shift` columns away from where they are.
struct Piece {
  Rect cells;
  std::int64_t shift = 0;
};

/// The cells to read for `wanted`. If the raster goes round the globe in `period` columns, they
/// include those that stand for the columns beyond its sides.
std::vector<Piece> pieces_of(const Rect& wanted, Size raster, std::int64_t period);

/// The window and its halo, as far as those lie within the raster. Across the globe's seam, that is
/// whole rows.
Rect cells_to_read(const Rect& window, Halo halo, Size raster, std::int64_t period);

/// Completes a plane that holds the part of `wanted` that lies in the raster. The rest of `wanted`
/// is filled by the edge rule, and the padding round it is made missing.
///
/// `wanted` is a rectangle of the raster grown by a halo, so it holds every cell the rule copies.
/// If the raster `wraps`, the plane holds all the pieces, and the rule applies only to rows.
void fill_surroundings(const PlaneView& plane, const Rect& wanted, Size raster, Edge edge,
                       bool wraps);

}  // namespace rasterproc
