// A band's kind and date, in GDAL's metadata.
#pragma once

#include "io/gdal/gdal.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

ValueKind kind_of_band(GDALRasterBandH band, const Legend& legend);

/// Gives `band` its place on a time axis, or else the date that an earlier job has recorded.
void read_date(GDALDatasetH dataset, GDALRasterBandH handle, Band& band);

void write_kind_and_date(GDALRasterBandH handle, const Band& band);

}  // namespace rasterproc
