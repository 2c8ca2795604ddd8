// Fills a GeoPackage's layer through SQLite itself. GDAL takes several times as long for a row, and
// before 3.8 far longer still to index it.
#pragma once

#include "io/vector/layer.hpp"

namespace rasterproc {

/// An empty layer that GDAL has made.
struct GeoPackageLayer {
  /// Nothing if it has columns or shapes that GDAL must encode, such as times and curves.
  static std::optional<GeoPackageLayer> of(OGRLayerH layer);

  std::string table;
  std::string shape_column;  ///< Empty if it has no shapes.
  OGRwkbGeometryType shape_type;
  std::vector<std::string> columns{};
};

/// GDAL must have closed the file. Messages call it `name`.
std::unique_ptr<TableWriter> geopackage_writer(const Location& file, std::string name,
                                               GeoPackageLayer layer);

}  // namespace rasterproc
