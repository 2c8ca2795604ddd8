#include "io/tiff/described_tiff.hpp"

#include "io/gdal/bands.hpp"
#include "io/gdal/georeference.hpp"
#include "io/gdal/labels.hpp"

namespace rasterproc {

Dataset create_described(const Location& path, const Raster& raster,
                         std::vector<std::string> options) {
  // Left to itself, GDAL takes three Byte bands for colours, and a fourth for alpha.
  const std::vector<Band>& bands = raster.bands;
  if (bands.size() >= 3 && bands[0].colour_meaning == "Red" && bands[1].colour_meaning == "Green" &&
      bands[2].colour_meaning == "Blue") {
    options.emplace_back("PHOTOMETRIC=RGB");
    if (raster.is_picture()) options.emplace_back("ALPHA=YES");
  } else if (bands.size() == 4 || (bands.size() == 3 && !bands[0].colour_meaning.empty())) {
    options.emplace_back("PHOTOMETRIC=MINISBLACK");
  }
  Dataset dataset = create_tiff(path.text(), raster.grid.size, raster.bands.size(),
                                raster.bands[0].type, option_list(options, "`--co`"));
  if (!dataset) return dataset;
  write_grid(dataset.get(), raster.grid);
  write_metadata(dataset.get(), raster.metadata);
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
