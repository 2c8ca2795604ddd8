#pragma once

// How a grid lies on the globe, as PROJ tells it.

#include "raster/places.hpp"

namespace rasterproc {

/// How far a projection's lengths and north are from those on the ground, anywhere on a grid.
struct Distortion {
  double least_scale = 1;  ///< A length on the map over the true one, in any direction.
  double most_scale = 1;
  double most_north_degrees = 0;  ///< Between the CRS's north and true north.
};

/// Samples the grid's distortion. A grid that is not projected has none.
Distortion distortion_of(const Grid& grid);

/// Empty if the grid has no geotransform, or no CRS that says where on the globe it lies.
Locator locator_for(const Grid& grid);

/// Nothing unless the grid is in degrees or on a cylindrical projection, and is not turned.
std::optional<Graticule> graticule_of(const Grid& grid);

/// The number of columns in which the grid goes round the globe, or 0 if it does not. That is its
/// width, or one less if its first and last columns lie on the same meridian.
std::int64_t columns_round_the_globe(const Grid& grid);

}  // namespace rasterproc
