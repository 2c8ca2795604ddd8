#include "io/checks/check_input.hpp"

#include <algorithm>

#include "io/checks/expected_size.hpp"
#include "io/checks/mosaic_warnings.hpp"
#include "io/gdal/bands.hpp"

namespace rasterproc {
namespace {

/// GDAL ignores a mask or an .aux.xml beside the file if it cannot read it.
void warn_of_damaged_sidecars(GDALDatasetH dataset, const std::string& path, JobContext& context) {
  const auto is_there = [&](const char* suffix) {
    std::error_code absent;
    return std::filesystem::is_regular_file(path + suffix, absent);
  };
  const int flags = GDALGetMaskFlags(GDALGetRasterBand(dataset, 1));
  if (is_there(".msk") && (flags == GMF_ALL_VALID || flags == GMF_NODATA))
    context.warn("{}.msk cannot be read as a mask, so it hides no cells", path);
  if (is_there(".aux.xml") && !CPLXMLTreeCloser(CPLParseXMLFile((path + ".aux.xml").c_str())))
    context.warn("{}.aux.xml is damaged, so any nodata value, scale or CRS in it is lost", path);
}

/// GDAL reads only the first page of a TIFF that has several.
void warn_of_other_pages(GDALDatasetH dataset, const std::string& path, JobContext& context) {
  if (format_of(dataset) != "GTiff" && format_of(dataset) != "NITF") return;
  const std::string pages = listed_subdatasets(dataset);
  if (std::ranges::count(pages, '\n') < 2 || pages.find("\n  " + path) != std::string::npos) return;
  context.warn(
      "{} holds several rasters, and the first is read; to choose, give one of these as the "
      "input:{}",
      path, pages);
}

}  // namespace

void check_input(GDALDatasetH dataset, const Mosaic& mosaic, const Raster& raster,
                 const std::vector<int>& numbers, JobContext& context) {
  const GdalMessages ignored;  // a missing part is reported when it is read
  check_file_sizes(dataset, mosaic);
  warn_of_damaged_sidecars(dataset, mosaic.path(), context);
  warn_of_other_pages(dataset, mosaic.path(), context);
  warn_of_mosaic(dataset, mosaic, raster, numbers, context);
}

}  // namespace rasterproc
