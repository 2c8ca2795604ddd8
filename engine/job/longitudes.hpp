// Keeps the cells that a job asks for in one piece, though longitudes wrap.
#pragma once

#include "io/read/input.hpp"

namespace rasterproc {

/// `grid`, unless it goes round the globe and the job's box or cutline crosses its seam. Then it is
/// turned by whole columns, so that the seam is opposite them. A caller's array is never turned,
/// since the caller finds the result's place by its window.
Grid turned_to_selection(const Job& job, const Grid& grid, const std::vector<OpenedInput>& inputs);

/// The intersection or union of some `cells` of a lattice with those under the grid `other`, which
/// has the lattice's CRS.
Rect combined_cells(const GeoTransform& lattice, const Rect& cells, Grid other, Coverage coverage);

}  // namespace rasterproc
