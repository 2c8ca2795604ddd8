// Converts, parses and compares coordinate reference systems.
#pragma once

#include <memory>
#include <string>

#include "raster/grid.hpp"

namespace rasterproc {

struct ReleaseSpatialReference {
  void operator()(void* system) const;
};
/// Owns an OGRSpatialReferenceH, in which x comes before y.
using SpatialReference = std::unique_ptr<void, ReleaseSpatialReference>;

/// Reads an OGRSpatialReferenceH. A null one gives the empty CRS.
Crs read_crs(void* system);
SpatialReference to_gdal(const Crs& crs);

/// The geographic CRS that a CRS is based on. Null if it has none.
SpatialReference geographic_base_of(const SpatialReference& system);

/// The name in a node of the CRS's WKT, such as "DATUM". Empty if there is no such node.
std::string name_in_node(const SpatialReference& system, const char* node);

/// Parses WKT, a PROJ string or an authority code. Throws a usage error for any other text.
Crs parse_crs(const std::string& text);

/// Whether two descriptions mean the same horizontal CRS.
bool is_same_crs(const Crs& a, const Crs& b);

/// "'A' and 'B'" for a message: the two names, or the definitions if the names are equal.
std::string contrast(const Crs& a, const Crs& b);

}  // namespace rasterproc
