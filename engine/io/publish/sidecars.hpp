// Keeps a new output and the files around it (side-cars, SQLite logs) from harming each other.
#pragma once

#include <vector>

#include "core/location.hpp"

namespace rasterproc {

/// The side-cars that describe a raster's cells, and can belong to no other. The raster itself may
/// have been deleted.
std::vector<Location> private_sidecars_of(const Location& raster);

/// Whether rasterproc has written the raster and its side-cars. If the raster has been deleted, its
/// .aux.xml may tell. False for a database.
bool was_written_by_us(const Location& raster);

/// Whether a file with the raster's stem is none of its `parts`, and so may share a side-car with
/// it.
bool has_namesake(const Location& raster, const std::vector<Location>& parts);

/// Throws if another dataset would take `made` for its own header, once that lies beside `output`.
void check_sidecar_is_unshared(const Location& made, const Location& output);

/// Whether both are .prj files of one CRS. Rasters and shapefiles often share one.
bool is_same_prj(const Location& made, const Location& target);

/// Whether the file is an SQLite database, as a GeoPackage is.
bool is_database(const Location& file);

/// Throws if a database has changes that are only in its log, as while a program has it open.
void check_database_is_closed(const Location& output);

/// The same, and throws if it holds layers or rasters that its successor lacks.
void check_database_is_replaceable(const Location& output, const Location& successor);

/// Removes SQLite's logs, through which a program with the old database open could reach the new.
void remove_empty_logs(const Location& output);

}  // namespace rasterproc
