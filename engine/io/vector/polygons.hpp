// Reads the polygons of a vector file.
#pragma once

#include <string>

#include "raster/polygon_index.hpp"

namespace rasterproc {

/// The polygons of a vector file, one feature at a time, as PolygonPlacer puts them on `grid`. A
/// file without a CRS has the grid's. "FILE|layername=NAME" chooses a layer, as in QGIS.
PolygonStream polygons_of(const std::string& name, const Grid& grid);

/// The FILE of a name such as "FILE|layername=NAME".
std::string vector_file_in(const std::string& name);

}  // namespace rasterproc
