// A band's kind and date, in GDAL's metadata.
#pragma once

#include "io/gdal/gdal.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

ValueKind kind_of_band(GDALRasterBandH band, const Legend& legend);

/// The band's place on a time axis, or the date that an earlier job has given it.
std::optional<Date> date_of_band(GDALDatasetH dataset, GDALRasterBandH band);

void write_kind_and_date(GDALRasterBandH handle, const Band& band);

}  // namespace rasterproc
