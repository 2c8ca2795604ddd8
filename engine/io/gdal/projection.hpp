// Takes grids, boxes and polygons from one CRS to another.
#pragma once

#include <string>
#include <vector>

#include "raster/cutline.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {

/// Whether coordinates in one CRS mean the same in the other. An unknown CRS agrees with any.
bool crs_agree(const Crs& a, const Crs& b);

/// The grid itself if it has a geotransform in `crs`, and else the one that gdalwarp would make for
/// it there. Messages call the raster `name`.
Grid grid_in(const Crs& crs, const Grid& grid, const std::string& name);

/// The least box in the CRS `to` that holds a box of the CRS `from`.
BoundingBox box_in(const Crs& to, const BoundingBox& box, const Crs& from);

/// The polygons of a vector file, in the columns and rows of `grid`. One without a CRS has the
/// grid's. "FILE|layername=NAME" chooses a layer, as in QGIS.
std::vector<Polygon> read_polygons(const std::string& name, const Grid& grid);

/// The FILE of a name such as "FILE|layername=NAME".
std::string vector_file_in(const std::string& name);

}  // namespace rasterproc
