// Keeps a new output and the files around it (side-cars, SQLite logs) from harming each other.
#pragma once

#include <filesystem>
#include <vector>

namespace rasterproc {

/// The side-cars of an existing raster that describe its cells, and can belong to no other.
std::vector<std::filesystem::path> private_sidecars_of(const std::filesystem::path& raster);

/// Throws if another dataset would take `made` for its own header, once that lies beside `output`.
void check_sidecar_is_unshared(const std::filesystem::path& made,
                               const std::filesystem::path& output);

/// Whether both are .prj files of one CRS. Rasters and shapefiles often share one.
bool is_same_prj(const std::filesystem::path& made, const std::filesystem::path& target);

/// Whether the file is an SQLite database, as a GeoPackage is.
bool is_database(const std::filesystem::path& file);

/// Throws if replacing the database at `output` would lose other layers, or if SQLite would replay
/// the old database's log into the new one.
void check_database_is_replaceable(const std::filesystem::path& output);

/// Removes SQLite's logs, through which a program with the old database open could reach the new.
void remove_empty_logs(const std::filesystem::path& output);

}  // namespace rasterproc
