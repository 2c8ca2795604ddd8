// Class names as items of a dataset's metadata, such as RASTERPROC_CLASS_1_3=ridge for the value 3
// of band 1. GDAL keeps no category names for a GeoPackage and some other formats, not even in a
// side-car, but it does keep such items.
#pragma once

#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// Adds an item for each category name of each band.
void add_class_items(GDALDatasetH dataset);

/// A band's category names by value, or if it has none, those that its dataset's items hold.
std::vector<std::string> class_names_of(GDALRasterBandH band);

}  // namespace rasterproc
