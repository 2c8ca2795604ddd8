#include "io/tiff/described_tiff.hpp"

#include "io/gdal/bands.hpp"
#include "io/gdal/georeference.hpp"

namespace rasterproc {

Dataset create_described(const std::filesystem::path& path, const Raster& raster,
                         std::vector<std::string> options) {
  if (raster.bands.size() == 4)
    options.emplace_back("PHOTOMETRIC=MINISBLACK");  // or GDAL makes a fourth Byte band alpha
  Dataset dataset = create_tiff(path.string(), raster.grid.size, raster.bands.size(),
                                raster.bands[0].type, option_list(options, "`--co`"));
  if (!dataset) return dataset;
  write_grid(dataset.get(), raster.grid);
  for (const auto& [key, value] : raster.metadata)
    GDALSetMetadataItem(dataset.get(), key.c_str(), value.c_str(), nullptr);
  for (std::size_t i = 0; i < raster.bands.size(); ++i) {
    write_band(GDALGetRasterBand(dataset.get(), static_cast<int>(i) + 1), raster.bands[i]);
  }
  if (raster.bands[0].has_mask) {
    const CPLConfigOptionSetter in_the_same_file("GDAL_TIFF_INTERNAL_MASK", "YES", false);
    GDALCreateDatasetMaskBand(dataset.get(), GMF_PER_DATASET);
  }
  return dataset;
}

}  // namespace rasterproc
