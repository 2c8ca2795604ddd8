// Keeps a new output and the files around it (side-cars, SQLite logs) from harming each other.
#pragma once

#include <vector>

#include "core/location.hpp"

namespace rasterproc {

/// The side-cars of an existing raster that describe its cells, and can belong to no other.
std::vector<Location> private_sidecars_of(const Location& raster);

/// Throws if another dataset would take `made` for its own header, once that lies beside `output`.
void check_sidecar_is_unshared(const Location& made, const Location& output);

/// Whether both are .prj files of one CRS. Rasters and shapefiles often share one.
bool is_same_prj(const Location& made, const Location& target);

/// Whether the file is an SQLite database, as a GeoPackage is.
bool is_database(const Location& file);

/// Throws if replacing the database at `output` would lose other layers, or if SQLite would replay
/// the old database's log into the new one.
void check_database_is_replaceable(const Location& output);

/// Removes SQLite's logs, through which a program with the old database open could reach the new.
void remove_empty_logs(const Location& output);

}  // namespace rasterproc
