// Reads and writes the bands of a GDAL dataset: their descriptions, values and masks.
#pragma once

#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// The names of the subdatasets, each after a line break and an indent, for use in a message.
std::string listed_subdatasets(GDALDatasetH dataset);

/// Describes a band. Throws if the dataset has no such band, or its values are complex.
Band read_band(GDALDatasetH dataset, const BandRequest& request, const std::string& path);

/// A copy of `request` for every band of the dataset except alpha.
std::vector<BandRequest> all_bands_like(const BandRequest& request, GDALDatasetH dataset,
                                        const std::string& path);

/// The mask or alpha band whose zeros hide cells of `band`. Null if there is none.
GDALRasterBandH mask_of(GDALDatasetH dataset, int band);

std::optional<NoData> declared_nodata(GDALRasterBandH band, PixelType type);

Size block_of(GDALRasterBandH band);

/// Reads a band's `cells` into `layer`, whose rows are `pitch_cells` apart. False if GDAL fails.
[[nodiscard]] bool read_layer(GDALRasterBandH band, PixelType type, const Rect& cells,
                              std::int64_t pitch_cells, void* layer);

/// Reads a band's mask or alpha as bytes, 0 where a cell is hidden. False if GDAL fails.
[[nodiscard]] bool read_mask(GDALDatasetH dataset, int band, const Rect& cells, const View& into);

/// Sets the description, the unit, the colours and the nodata value.
void write_band(GDALRasterBandH handle, const Band& band);
void write_colours(GDALRasterBandH band, const std::map<int, Colour>& colours);
void write_nodata(GDALRasterBandH handle, const Band& band);

}  // namespace rasterproc
