#pragma once

#include <string>

#include "raster/grid.hpp"

class OGRSpatialReference;

namespace rasterproc {

/// From one that may be null.
Crs read_crs(const OGRSpatialReference* system);
OGRSpatialReference to_gdal(const Crs& crs);

/// From WKT, a PROJ string or a code. Throws a usage error if it is none of those.
Crs parse_crs(const std::string& text);

/// Whether two descriptions mean the same horizontal CRS.
bool is_same_crs(const Crs& a, const Crs& b);

/// "'A' and 'B'": their names, or if those are the same, their definitions.
std::string contrast(const Crs& a, const Crs& b);

}  // namespace rasterproc
