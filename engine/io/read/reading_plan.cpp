#include "io/read/reading_plan.hpp"

#include <numeric>

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "io/gdal/bands.hpp"

namespace rasterproc {
namespace {

/// Formats that are cheap to open again, quick to seek in, and hold no global lock.
constexpr std::array parallel_formats{"GTiff", "VRT",     "HFA",  "ENVI",
                                      "EHdr",  "SRTMHGT", "GPKG", "JP2OpenJPEG"};

bool is_stream(const std::string& path) {
  return std::ranges::any_of(
      std::array{"/vsistdin", "/vsigzip/", "/vsizip/", "/vsitar/", "http:", "https:", "ftp:"},
      [&](const char* prefix) { return path.starts_with(prefix); });
}

/// The memory that a reader needs: one encoded block, and a decoded one if bands are interleaved.
std::uint64_t codec_bytes_of(GDALDatasetH dataset, GDALRasterBandH band) {
  const char* interleave = GDALGetMetadataItem(dataset, "INTERLEAVE", "IMAGE_STRUCTURE");
  const int bands = GDALGetRasterCount(dataset);
  const bool mixes_bands = bands > 1 && interleave != nullptr && lower_case(interleave) == "pixel";
  return static_cast<std::uint64_t>(block_of(band).area() * (mixes_bands ? 2 * bands : 1) *
                                    GDALGetDataTypeSizeBytes(GDALGetRasterDataType(band)));
}

/// The largest codec_bytes_of among the files under a VRT, estimated from a few of its parts.
std::uint64_t codec_bytes_under(GDALDatasetH vrt, const std::vector<MosaicPart>& parts, int depth) {
  std::vector<std::string> names;
  constexpr std::size_t samples = 8;
  for (std::size_t i = 0; i < parts.size(); i += 1 + parts.size() / samples)
    names.push_back(parts[i].name);
  if (parts.empty()) names = files_listed_by(vrt);  // a warped VRT has no parts
  std::uint64_t most = 0;
  for (const std::string& name : names) {
    if (name == GDALGetDescription(vrt)) continue;
    const Dataset part = open_raster(name);
    if (!part || GDALGetRasterCount(part.get()) == 0) continue;
    const bool is_nested = format_of(part.get()) == "VRT" && depth < 3;
    most = std::max(most, is_nested ? codec_bytes_under(
                                          part.get(), Mosaic(part.get(), name).parts(1), depth + 1)
                                    : codec_bytes_of(part.get(), GDALGetRasterBand(part.get(), 1)));
  }
  return most;
}

/// Handles share no cache, so a part's block is decoded once for each of ours that it touches.
void align_with_vrt(GDALDatasetH mosaic, const std::vector<MosaicPart>& parts,
                    std::int64_t least_cells, ReadingPlan& plan) {
  const Dataset first = open_raster(parts[0].name);
  if (!first || GDALGetRasterCount(first.get()) == 0) return;
  std::vector<Point> corners(parts.size());
  std::ranges::transform(parts, corners.begin(), &MosaicPart::corner);
  align_with_parts(size_of_dataset(mosaic), corners, size_of_dataset(first.get()),
                   block_of(GDALGetRasterBand(first.get(), 1)), least_cells, plan);
}

}  // namespace

std::int64_t least_block_cells(std::size_t bands) {
  return (std::int64_t{1} << 20) / std::max<std::int64_t>(4, static_cast<std::int64_t>(bands));
}

Size grouped(Size block, Size raster, std::int64_t least_cells) {
  while (block.area() < least_cells) {
    const bool can_widen = block.width < raster.width;
    const bool can_deepen = block.height < raster.height;
    if (!can_widen && !can_deepen) break;
    (can_widen && (block.width < block.height || !can_deepen) ? block.width : block.height) *= 2;
  }
  return block;
}

void align_with_parts(Size raster, const std::vector<Point>& corners, Size part_size,
                      Size part_block, std::int64_t least_cells, ReadingPlan& plan) {
  constexpr std::int64_t most_cells = 1 << 24;

  if (part_block.area() > most_cells) return;

  Point step;
  for (const Point corner : corners)
    step = {std::gcd(step.x, corner.x), std::gcd(step.y, corner.y)};
  const Size part{step.x > 0 ? step.x : raster.width, step.y > 0 ? step.y : raster.height};
  const bool is_regular = 2 * part.width > std::min(part_size.width, raster.width) &&
                          2 * part.height > std::min(part_size.height, raster.height);
  if (!is_regular) {
    plan.block = grouped(part_block, raster, 4 * least_cells);
  } else if (part.area() <= 4 * least_cells) {
    plan.block = grouped(part, raster, least_cells);
  } else {
    plan.block = intersection(whole(grouped(part_block, part, least_cells)), whole(part)).size();
    plan.part = part;
  }
}

ReadingPlan plan_reading(GDALDatasetH dataset, int band, const std::string& path,
                         const std::vector<MosaicPart>& parts, std::int64_t least_cells) {
  const std::string format = format_of(dataset);
  GDALRasterBandH handle = GDALGetRasterBand(dataset, band);
  const Size block = block_of(handle);
  const Size raster = size_of_dataset(dataset);
  // A GeoTIFF's tiles are grouped less: only a single column of them decodes straight into place.
  const bool has_tiff_tiles = format == "GTiff" && block.width < raster.width;
  ReadingPlan plan{
      .block = grouped(block, raster, has_tiff_tiles ? least_cells / 4 : least_cells),
      .is_parallel = !is_stream(path) && std::ranges::count(parallel_formats, format) > 0,
      .codec_bytes = codec_bytes_of(dataset, handle)};
  if (format != "VRT") return plan;

  const GdalMessages ignored;  // a missing part is reported when it is read
  if (!parts.empty()) align_with_vrt(dataset, parts, least_cells, plan);
  // A part's block is held in GDAL's cache too, and each parallel reader would decode its own.
  const std::uint64_t part_bytes = codec_bytes_under(dataset, parts, 0);
  plan.codec_bytes += 2 * kib * parts.size() + 2 * part_bytes;
  plan.is_parallel = plan.is_parallel && part_bytes < 32 * mib;
  return plan;
}

}  // namespace rasterproc
