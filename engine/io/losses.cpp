#include "io/losses.hpp"

#include <cpl_minixml.h>

#include <algorithm>
#include <filesystem>

#include "core/rect.hpp"

namespace rasterproc {
namespace {

bool has_gaps(const Raster& raster, const std::vector<MosaicPart>& parts) {
  std::int64_t uncovered = raster.grid.size.area();
  for (const MosaicPart& part : parts)
    uncovered -= std::min(uncovered, intersection(part.cells, whole(raster.grid.size)).area());
  return uncovered > 0;
}

bool holds_signed_bytes(const std::string& name) {
  const GdalMessages ignored;
  const Dataset part(GDALOpenEx(name.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr));
  return part && GDALGetRasterCount(part.get()) > 0 &&
         type_of_band(GDALGetRasterBand(part.get(), 1)) == PixelType::int8;
}

}  // namespace

void warn_of_damaged_side_cars(GDALDatasetH dataset, const std::string& path, const Warn& warn) {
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

void warn_of_mosaic(const Raster& raster, const std::vector<MosaicPart>& parts,
                    const std::string& path, const Warn& warn) {
  if (parts.empty()) return;
  const Band& band = raster.bands[0];
  if (!band.nodata && !band.has_mask && has_gaps(raster, parts)) {
    warn(fmt::format(
        "{} has gaps between its parts and no nodata value, so the gaps read as 0; build it with "
        "gdalbuildvrt -vrtnodata, or give --src-nodata 0",
        path));
  }
  if (band.type == PixelType::uint8 && holds_signed_bytes(parts[0].name)) {
    warn(fmt::format(
        "{} says that its bytes are unsigned, but those of {} are signed, so -1 reads as 255; "
        "build it with GDAL 3.7 or later, or convert the parts with --calc A --ot Int16",
        path, parts[0].name));
  }
}

}  // namespace rasterproc
