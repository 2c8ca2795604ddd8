#pragma once

#include "io/gdal.hpp"
#include "raster/grid.hpp"

namespace rasterproc {

Grid read_grid(GDALDatasetH dataset);
void write_grid(GDALDatasetH dataset, const Grid& grid);

}  // namespace rasterproc
