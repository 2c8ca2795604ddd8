// Reads and writes a GDAL dataset's size and georeferencing as a Grid.
#pragma once

#include "io/gdal/crs.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {

Grid read_grid(GDALDatasetH dataset);
void write_grid(GDALDatasetH dataset, const Grid& grid);

}  // namespace rasterproc
