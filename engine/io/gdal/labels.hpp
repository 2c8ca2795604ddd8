#pragma once

// What a band's values mean: its legend, its colour, its metadata and its place on a time axis.

#include <map>
#include <string>

#include "io/gdal/gdal.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

using Metadata = std::map<std::string, std::string>;

Legend read_legend(GDALRasterBandH band);
void write_legend(GDALRasterBandH band, const Legend& legend);

/// The band's metadata, without the items that describe its stored values, such as statistics.
Metadata read_band_metadata(GDALRasterBandH band);

/// The items by which GDAL describes the axes of a netCDF variable that it shows as bands.
Metadata read_band_axes(GDALDatasetH dataset);

/// Adds the items to a band or a dataset.
void write_metadata(GDALMajorObjectH object, const Metadata& items);

}  // namespace rasterproc
