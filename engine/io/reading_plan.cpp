#include "io/reading_plan.hpp"

#include <cpl_minixml.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "core/bytes.hpp"
#include "core/rect.hpp"
#include "core/text.hpp"
#include "io/bands.hpp"

namespace rasterproc {
namespace {

/// Formats that are cheap to open again, quick to seek in, and hold no global lock.
constexpr std::array parallel_formats{"GTiff", "VRT",     "HFA",  "ENVI",
                                      "EHdr",  "SRTMHGT", "GPKG", "JP2OpenJPEG"};

bool is_stream(const std::string& path) {
  return std::ranges::any_of(std::array{"/vsistdin", "/vsigzip/", "/vsizip/", "/vsitar/"},
                             [&](const char* prefix) { return path.starts_with(prefix); });
}

Size size_of_dataset(GDALDatasetH dataset) {
  return {GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset)};
}

/// A reader holds a block as it is in the file, and decoded too if that has every band in it.
std::uint64_t codec_bytes_of(GDALDatasetH dataset, GDALRasterBandH band) {
  const char* interleave = GDALGetMetadataItem(dataset, "INTERLEAVE", "IMAGE_STRUCTURE");
  const int bands = GDALGetRasterCount(dataset);
  const bool mixes_bands = bands > 1 && interleave != nullptr && lower_case(interleave) == "pixel";
  return static_cast<std::uint64_t>(block_of(band).area() * (mixes_bands ? 2 * bands : 1) *
                                    GDALGetDataTypeSizeBytes(GDALGetRasterDataType(band)));
}

/// What the XML of a VRT's band says of its parts.
struct Parts {
  std::size_t count = 0;
  std::string first;  ///< The name of one.
  Point step;         ///< What all their offsets are multiples of. 0 if all are 0.
};

Parts parts_of(const CPLXMLNode* band, const std::string& path) {
  Parts parts;
  for (const CPLXMLNode* node = band->psChild; node != nullptr; node = node->psNext) {
    const auto number = [node](const char* name) {
      return std::llround(CPLAtof(CPLGetXMLValue(node, name, "0")));
    };
    if (CPLGetXMLNode(node, "DstRect") == nullptr) continue;
    parts.step = {std::gcd(parts.step.x, number("DstRect.xOff") - number("SrcRect.xOff")),
                  std::gcd(parts.step.y, number("DstRect.yOff") - number("SrcRect.yOff"))};
    if (parts.count++ > 0) continue;
    const bool is_relative = CPLTestBool(CPLGetXMLValue(node, "SourceFilename.relativeToVRT", "0"));
    parts.first = (is_relative ? std::filesystem::path(path).parent_path() : "") /
                  CPLGetXMLValue(node, "SourceFilename", "");
  }
  return parts;
}

/// GDAL still puts the cells together. But handles share no blocks, so a block of a part is decoded
/// once for each of our blocks that it touches. Most mosaics are a regular grid of like parts, and
/// there ours can start where theirs do.
void follow_the_parts(GDALDatasetH mosaic, const std::string& path, ReadingPlan& plan) {
  const GdalMessages ignored;  // a part that is lost is reported when it is read
  const CSLConstList xml = GDALGetMetadata(mosaic, "xml:VRT");
  const CPLXMLTreeCloser tree(xml != nullptr ? CPLParseXMLString(xml[0]) : nullptr);
  const CPLXMLNode* band = CPLGetXMLNode(tree.get(), "=VRTDataset.VRTRasterBand");
  if (band == nullptr) return;
  const Parts parts = parts_of(band, path);
  const Dataset first(GDALOpenEx(parts.first.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr));
  if (!first || GDALGetRasterCount(first.get()) == 0) return;

  GDALRasterBandH its_band = GDALGetRasterBand(first.get(), 1);
  const Size its_size = size_of_dataset(first.get());
  const Size its_block = block_of(its_band);
  const Size raster = size_of_dataset(mosaic);
  constexpr std::int64_t most_cells = 1 << 24;
  plan.codec_bytes = 2 * kib * parts.count + codec_bytes_of(first.get(), its_band);
  if (its_block.area() > most_cells) return;

  const Size part{parts.step.x > 0 ? parts.step.x : raster.width,
                  parts.step.y > 0 ? parts.step.y : raster.height};
  const bool is_regular = 2 * part.width > std::min(its_size.width, raster.width) &&
                          2 * part.height > std::min(its_size.height, raster.height);
  if (!is_regular) {
    plan.block = grouped(its_block, raster, 1 << 20);
  } else if (part.area() <= 1 << 20) {
    plan.block = grouped(part, raster);
  } else {
    plan.block = intersection(whole(grouped(its_block, part)), whole(part)).size();
    plan.part = part;
  }
}

}  // namespace

Size grouped(Size block, Size raster, std::int64_t least_cells) {
  while (block.area() < least_cells) {
    const bool can_widen = block.width < raster.width;
    const bool can_deepen = block.height < raster.height;
    if (!can_widen && !can_deepen) break;
    (can_widen && (block.width < block.height || !can_deepen) ? block.width : block.height) *= 2;
  }
  return block;
}

ReadingPlan plan_reading(GDALDatasetH dataset, int band, const std::string& path) {
  const std::string format = format_of(dataset);
  GDALRasterBandH handle = GDALGetRasterBand(dataset, band);
  const Size block = block_of(handle);
  const Size raster = size_of_dataset(dataset);
  // A GeoTIFF's tiles can be decoded straight into place, if they are only stacked.
  const bool has_tiff_tiles = format == "GTiff" && block.width < raster.width;
  ReadingPlan plan{
      .block = has_tiff_tiles ? grouped(block, raster, 1 << 16) : grouped(block, raster),
      .is_parallel = !is_stream(path) && std::ranges::count(parallel_formats, format) > 0,
      .codec_bytes = codec_bytes_of(dataset, handle)};
  if (format == "VRT") follow_the_parts(dataset, path, plan);
  return plan;
}

}  // namespace rasterproc
