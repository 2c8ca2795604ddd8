// What an output would do to the files round it, and they to it.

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

/// Whether it is one of SQLite's, as a GeoPackage is.
bool is_database(const std::filesystem::path& file);

/// Throws if a new database at `output` would cost other layers, or if SQLite would replay the log
/// of an earlier one into it.
void check_database_is_replaceable(const std::filesystem::path& output);

/// Through these, a program that has the earlier database open could still reach the new one.
void remove_empty_logs(const std::filesystem::path& output);

}  // namespace rasterproc
