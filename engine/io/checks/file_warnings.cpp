#include "io/checks/file_warnings.hpp"

#include <cpl_minixml.h>

#include <algorithm>
#include <filesystem>

#include "io/gdal/bands.hpp"

namespace rasterproc {

void warn_of_damaged_sidecars(GDALDatasetH dataset, const std::string& path, const Warn& warn) {
  const auto is_there = [&](const char* suffix) {
    std::error_code absent;
    return std::filesystem::is_regular_file(path + suffix, absent);
  };
  const GdalMessages ignored;
  const int flags = GDALGetMaskFlags(GDALGetRasterBand(dataset, 1));
  if (is_there(".msk") && (flags == GMF_ALL_VALID || flags == GMF_NODATA)) {
    warn(fmt::format("{}.msk cannot be read as a mask, so it hides no cells", path));
  }
  if (is_there(".aux.xml") && !CPLXMLTreeCloser(CPLParseXMLFile((path + ".aux.xml").c_str()))) {
    warn(fmt::format("{}.aux.xml is damaged, so any nodata value, scale or CRS in it is lost",
                     path));
  }
}

void warn_of_other_pages(GDALDatasetH dataset, const std::string& path, const Warn& warn) {
  if (format_of(dataset) != "GTiff" && format_of(dataset) != "NITF") return;
  const GdalMessages ignored;
  const std::string pages = listed_subdatasets(dataset);
  if (std::ranges::count(pages, '\n') < 2 || pages.find("\n  " + path) != std::string::npos) return;
  warn(
      fmt::format("{} holds several rasters, and the first is read; to choose, give one of these "
                  "as the input:{}",
                  path, pages));
}

}  // namespace rasterproc
