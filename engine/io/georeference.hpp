#pragma once

#include "io/crs.hpp"
#include "io/gdal.hpp"

namespace rasterproc {

Grid read_grid(GDALDatasetH dataset);
void write_grid(GDALDatasetH dataset, const Grid& grid);

}  // namespace rasterproc
