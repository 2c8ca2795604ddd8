// How long a file must be, by its header, to hold its cells.
#pragma once

#include "io/gdal/mosaic.hpp"

namespace rasterproc {

/// Throws if the dataset's file, or a part's, is too short, in a format whose driver would give
/// zeros for the rest: ENVI, PCIDSK without tiles, classic netCDF, and a VRT's raw bands.
void check_file_sizes(GDALDatasetH dataset, const Mosaic& mosaic, int depth = 0);

/// The least size that a file's header implies, or 0 if it implies none, as in netCDF-4.
std::uint64_t expected_netcdf_bytes(const std::string& file);
std::uint64_t expected_pcidsk_bytes(const std::string& file);

}  // namespace rasterproc
