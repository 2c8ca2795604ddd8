// Reads and writes the bands of a GDAL dataset: their descriptions, legends, values and masks.
#pragma once

#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// The names of the subdatasets, each after a line break and an indent, for use in a message.
std::string listed_subdatasets(GDALDatasetH dataset);

/// Describes a band. Throws if the dataset has no such band, or its values are complex. To learn
/// the unit, GDAL parses a GeoTIFF's whole CRS.
Band read_band(GDALDatasetH dataset, const BandRequest& request, const std::string& path,
               bool with_unit = true);

/// Describes the dataset and the requested bands, but for the size of a block. Expands
/// Input::all_bands in `requests` to numbers.
Raster read_raster_info(GDALDatasetH dataset, std::vector<BandRequest>& requests,
                        const std::string& path, bool with_georeference = true);

/// A copy of `request` for every band of the dataset except alpha.
std::vector<BandRequest> all_bands_like(const BandRequest& request, GDALDatasetH dataset,
                                        const std::string& path);

/// The mask or alpha band whose zeros hide cells of `band`. Null if there is none.
GDALRasterBandH mask_of(GDALDatasetH dataset, int band);

std::optional<NoData> declared_nodata(GDALRasterBandH band, PixelType type);

Size block_of(GDALRasterBandH band);

/// Describes a band of a new dataset.
void write_band(GDALRasterBandH handle, const Band& band);

/// Copies a band's `cells` to or from a view's top left, converting the type. False if GDAL fails.
[[nodiscard]] bool read_layer(GDALRasterBandH band, const Rect& cells, const View& into);
[[nodiscard]] bool write_layer(GDALRasterBandH band, const Rect& cells, const ConstView& from);

/// Reads several bands at once: the first into `first`, and each next one `step_bytes` further on.
[[nodiscard]] bool read_layers(GDALDatasetH dataset, std::vector<int> bands, const Rect& cells,
                               const View& first, std::size_t step_bytes);

/// Reads a band's mask or alpha as bytes, 0 where a cell is hidden. False if GDAL fails.
[[nodiscard]] bool read_mask(GDALDatasetH dataset, int band, const Rect& cells, const View& into);

void write_nodata(GDALRasterBandH handle, const Band& band);

Legend read_legend(GDALRasterBandH band);
void write_legend(GDALRasterBandH band, const Legend& legend);

/// Creates a GeoTIFF with the raster's georeferencing and metadata but no cells. Null on failure.
Dataset create_described(const Location& path, const Raster& raster,
                         std::vector<std::string> options);

}  // namespace rasterproc
