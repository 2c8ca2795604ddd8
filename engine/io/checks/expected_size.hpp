// How long a file must be, by its header, to hold its cells.
#pragma once

#include "io/gdal/mosaic.hpp"

namespace rasterproc {

/// Throws if the dataset's file, or a part's, is too short, in a format whose driver would give
/// zeros for the rest: ENVI, PCIDSK without tiles, classic netCDF, and a VRT's raw bands.
void check_file_sizes(GDALDatasetH dataset, const Mosaic& mosaic, int depth = 0);

/// These give 0 if the header does not settle the size. netCDF-4 notices a short file by itself.
std::uint64_t expected_netcdf_bytes(const std::string& file);
std::uint64_t expected_pcidsk_bytes(const std::string& file);

}  // namespace rasterproc
