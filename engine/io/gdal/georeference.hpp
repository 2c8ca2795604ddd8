// Reads and writes a GDAL dataset's size and georeferencing as a Grid.
#pragma once

#include "io/gdal/crs.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// The grid has no RPCs, since to find those GDAL tries many sidecars.
Grid read_grid(GDALDatasetH dataset);
std::vector<std::string> read_rpc(GDALDatasetH dataset);
void write_grid(GDALDatasetH dataset, const Grid& grid);

/// A dataset in memory with that grid and no bands.
Dataset dataset_on(const Grid& grid);

}  // namespace rasterproc
