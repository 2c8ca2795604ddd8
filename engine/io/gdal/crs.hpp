// Converts, parses and compares coordinate reference systems.
#pragma once

#include <string>

#include "raster/grid.hpp"

class OGRSpatialReference;

namespace rasterproc {

/// A null `system` gives the empty CRS.
Crs read_crs(const OGRSpatialReference* system);
OGRSpatialReference to_gdal(const Crs& crs);

/// Parses WKT, a PROJ string or an authority code. Throws a usage error for any other text.
Crs parse_crs(const std::string& text);

/// Whether two descriptions mean the same horizontal CRS.
bool is_same_crs(const Crs& a, const Crs& b);

/// "'A' and 'B'" for a message: the two names, or the definitions if the names are equal.
std::string contrast(const Crs& a, const Crs& b);

}  // namespace rasterproc
