#pragma once

#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// Their names, each after a line break and an indent.
std::string listed_subdatasets(GDALDatasetH dataset);

/// Throws if the dataset has no such band, or its values are not real numbers.
Band read_band(GDALDatasetH dataset, const BandRequest& request, const std::string& path);

/// One for every band but alpha.
std::vector<BandRequest> all_bands_like(const BandRequest& request, GDALDatasetH dataset,
                                        const std::string& path);

/// The band whose zeros hide cells of this one: a mask or alpha. Null if there is none.
GDALRasterBandH mask_of(GDALDatasetH dataset, int band);

std::optional<NoData> declared_nodata(GDALRasterBandH band, PixelType type);

Size block_of(GDALRasterBandH band);

/// Into rows that are `pitch_cells` apart. False if GDAL fails.
[[nodiscard]] bool read_layer(GDALRasterBandH band, PixelType type, const Rect& cells,
                              std::int64_t pitch_cells, void* layer);

/// Into bytes. False if GDAL fails.
[[nodiscard]] bool read_mask(GDALDatasetH dataset, int band, const Rect& cells, const View& into);

/// Sets the description, the unit, the colours and the nodata value.
void write_band(GDALRasterBandH handle, const Band& band);
void write_colours(GDALRasterBandH band, const std::map<int, Colour>& colours);
void write_nodata(GDALRasterBandH handle, const Band& band);

}  // namespace rasterproc
