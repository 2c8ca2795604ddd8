#include "io/checks/check_input.hpp"

#include <cmath>

#include "core/location.hpp"
#include "io/checks/expected_size.hpp"
#include "io/gdal/bands.hpp"
#include "raster/ground.hpp"

namespace rasterproc {
namespace {

/// GDAL ignores a mask or an .aux.xml beside the file if it cannot read it.
void warn_of_damaged_sidecars(GDALDatasetH dataset, const std::string& path, JobContext& context) {
  const auto is_there = [&](const char* suffix) {
    std::error_code absent;
    return std::filesystem::is_regular_file(Location(path + suffix), absent);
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

/// Sweeps a row from part to part, and then skips down to where the first of those parts ends.
bool has_gaps(Size size, const std::vector<MosaicPart>& parts) {
  std::vector<Rect> places(parts.size());
  std::ranges::transform(parts, places.begin(), &MosaicPart::cells);
  std::ranges::sort(places, {}, &Rect::x);
  for (std::int64_t y = 0; y < size.height;) {
    Point covered{0, size.height};
    for (const Rect& cells : places) {
      if (cells.y <= y && y < cells.bottom() && cells.x <= covered.x && covered.x < cells.right())
        covered = {cells.right(), std::min(covered.y, cells.bottom())};
    }
    if (covered.x < size.width) return true;
    y = covered.y;
  }
  return false;
}

/// A band of a mosaic's part, and the dataset that keeps it open. Both are null if it is missing.
struct OpenPart {
  explicit OpenPart(const MosaicPart& part)
      : dataset(open_raster(part.name)),
        band(dataset ? GDALGetRasterBand(dataset.get(), part.band) : nullptr) {}

  Dataset dataset;
  GDALRasterBandH band;
};

/// Reads through a handle of its own, so that a failed read leaves nothing in the job's handle.
bool has_zero_in_a_corner(const Mosaic& mosaic, int band) {
  const OpenPart open({.name = mosaic.path(), .band = band, .taken = {}, .cells = {}});
  if (open.band == nullptr) return false;
  for (const std::int64_t y : {std::int64_t{0}, mosaic.size().height - 1}) {
    for (const std::int64_t x : {std::int64_t{0}, mosaic.size().width - 1}) {
      if (double value = 1; read_layer(open.band, {x, y, 1, 1}, {&value, {1, 1}}) && value == 0)
        return true;
    }
  }
  return false;
}

/// A warning, with a remedy, if gaps in the VRT or in a nested one read as 0.
std::optional<std::string> unmarked_gaps(GDALRasterBandH band, const Mosaic& mosaic, int depth) {
  if (GDALGetMaskFlags(band) != GMF_ALL_VALID) return std::nullopt;
  const int number = GDALGetBandNumber(band);
  if (mosaic.has_cutline() || (mosaic.warps() && has_zero_in_a_corner(mosaic, number))) {
    return fmt::format(
        "{} is warped and has no nodata value, so any cells beyond its source or cutline read as "
        "0; make it with one, as with gdalwarp -dstnodata",
        mosaic.path());
  }
  const std::vector<MosaicPart>& parts = mosaic.parts(number);
  if (!parts.empty() && has_gaps(mosaic.size(), parts)) {
    return fmt::format(
        "{} has gaps between its parts and no nodata value, so the gaps read as 0; build it with "
        "one, as with gdalbuildvrt -vrtnodata",
        mosaic.path());
  }
  for (const MosaicPart& part : parts) {
    if (!part.name.ends_with(".vrt") || Location(part.name).is_virtual_file() ||
        depth == most_mosaic_depth)
      continue;
    const OpenPart inner(part);
    if (inner.band == nullptr) continue;
    if (auto gaps = unmarked_gaps(inner.band, {inner.dataset.get(), part.name}, depth + 1))
      return gaps;
  }
  return std::nullopt;
}

bool hides_zeros(const Band& band) {
  return band.has_mask ||
         (band.nodata && std::visit([](auto value) { return value == 0; }, *band.nodata));
}

/// Warns if a VRT's band lacks the height unit that its `part` declares.
void warn_of_lost_unit(const Band& band, const Grid& grid, const MosaicPart& part,
                       const std::string& path, JobContext& context) {
  const OpenPart open(part);
  if (open.band == nullptr) return;
  const std::string unit = GDALGetRasterUnitType(open.band);
  const double assumed = Ground(grid, std::nullopt).unit_metres();
  const bool differs =
      std::abs(metres_per_height_unit(unit).value_or(assumed) / assumed - 1) > 1e-3;
  if (differs && band.unit.empty() && !grid.crs.wkt.empty()) {
    context.warn(
        "{0} names no unit, so its heights are not taken to be in '{1}' as those of {2} are; give "
        "it one, as with gdal_edit.py -units '{1}'",
        path, unit, part.name);
  }
}

/// Warns of gaps in a VRT that read as 0, and of a unit that its parts have and it lacks.
void warn_of_mosaic(GDALDatasetH dataset, const Mosaic& mosaic, const Raster& raster,
                    const std::vector<int>& numbers, JobContext& context) {
  if (format_of(dataset) != "VRT") return;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const Band& band = raster.bands[i];
    const auto gaps = hides_zeros(band)
                          ? std::nullopt
                          : unmarked_gaps(GDALGetRasterBand(dataset, numbers[i]), mosaic, 0);
    if (gaps) context.warn("{}, or give `--src-nodata 0`", *gaps);
    const std::vector<MosaicPart>& parts = mosaic.parts(numbers[i]);
    if (!parts.empty()) warn_of_lost_unit(band, raster.grid, parts[0], mosaic.path(), context);
  }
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
