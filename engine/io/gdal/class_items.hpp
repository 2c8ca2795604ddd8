// Class names as items of a dataset's metadata, such as RASTERPROC_CLASS_1_3=ridge for the value 3
// of band 1. GDAL keeps no category names for a GeoPackage and some other formats, not even in a
// side-car, but it does keep such items. The same holds for a palette in netCDF and Zarr.
#pragma once

#include "io/gdal/gdal.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// Adds an item for each category name of each band.
void add_class_items(GDALDatasetH dataset);

/// A band's category names by value, or if it has none, those that its dataset's items hold.
std::vector<std::string> class_names_of(GDALRasterBandH band);

/// Adds an item for each band's palette, such as RASTERPROC_PALETTE_1=#000000#ff8000.
void add_palette_items(GDALDatasetH dataset);

/// A band's palette, or if it has none, the one that its dataset's items hold.
std::map<int, Colour> palette_of(GDALRasterBandH band);

}  // namespace rasterproc
