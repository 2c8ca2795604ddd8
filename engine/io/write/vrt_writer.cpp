#include "io/write/vrt_writer.hpp"

#include <cpl_minixml.h>

#include <array>
#include <filesystem>
#include <utility>

#include "core/location.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "io/gdal/bands.hpp"
#include "io/gdal/mosaic.hpp"

namespace rasterproc {
namespace {

void set_number(CPLXMLNode* node, const std::string& path, std::int64_t number) {
  CPLSetXMLValue(node, path.c_str(), std::to_string(number).c_str());
}

void point_at(CPLXMLNode* source, const VrtPart& part) {
  CPLSetXMLValue(source, "SourceFilename", part.name.c_str());
  CPLSetXMLValue(source, "SourceFilename.#relativeToVRT", "1");
  for (const char* width : {"SourceProperties.#RasterXSize", "SrcRect.#xSize", "DstRect.#xSize"})
    set_number(source, width, part.cells.width);
  for (const char* height : {"SourceProperties.#RasterYSize", "SrcRect.#ySize", "DstRect.#ySize"})
    set_number(source, height, part.cells.height);
  set_number(source, "DstRect.#xOff", part.cells.x);
  set_number(source, "DstRect.#yOff", part.cells.y);
}

/// Replaces the one source of each band and mask with one for each part.
void repeat_sources(CPLXMLNode* node, const std::vector<VrtPart>& parts) {
  for (; node != nullptr; node = node->psNext) {
    const std::string_view tag = node->pszValue;
    if (node->eType != CXT_Element || (tag != "SimpleSource" && tag != "ComplexSource")) {
      repeat_sources(node->psChild, parts);
      continue;
    }
    CPLXMLNode* rest = std::exchange(node->psNext, nullptr);
    for (const VrtPart& part : parts) {
      if (&part != &parts.front()) node = node->psNext = CPLCloneXMLTree(node);
      point_at(node, part);
    }
    node->psNext = rest;
  }
}

}  // namespace

// GDALBuildVRT would open every part, and refuses rasters that are rotated or have no geotransform.
std::string vrt_text(Size size, const std::vector<VrtPart>& parts, const std::string& first_path) {
  const GdalMessages messages;
  const Dataset first(GDALOpen(first_path.c_str(), GA_ReadOnly));
  messages.check(first != nullptr, ErrorKind::output, "open", first_path);
  const Dataset copy(GDALCreateCopy(GDALGetDriverByName("VRT"), "", first.get(), FALSE, nullptr,
                                    nullptr, nullptr));
  const CSLConstList xml = copy ? GDALGetMetadata(copy.get(), "xml:VRT") : nullptr;
  messages.check(xml != nullptr, ErrorKind::output, "describe", first_path);

  const CPLXMLTreeCloser tree(CPLParseXMLString(xml[0]));
  set_number(tree.get(), "#rasterXSize", size.width);
  set_number(tree.get(), "#rasterYSize", size.height);
  repeat_sources(tree.get(), parts);
  return xml_text(tree.get());
}

std::vector<std::string> part_names_in(const std::string& vrt) {
  return names_of(Mosaic(vrt).sources());
}

void check_vrt_holds(PixelType type) {
  if (type == PixelType::int8 && gdal_type(type) == GDT_Byte)
    fail(ErrorKind::usage,
         "a newer GDAL would take this one's VRT of Int8 for unsigned; use `--ot Int16`");
}

bool is_whole_tiff(Size size, const std::string& path) {
  const GdalMessages ignored;
  // An empty list of siblings stops GDAL from listing the folder for each of thousands of parts.
  constexpr std::array<const char*, 2> siblings{"", nullptr};
  const Dataset dataset(
      GDALOpenEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr, siblings.data()));
  if (!dataset || size != size_of_dataset(dataset.get())) return false;
  std::error_code unknown;
  const auto file_bytes =
      static_cast<std::int64_t>(std::filesystem::file_size(Location(path), unknown));
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), GDALGetRasterCount(dataset.get()));
  const BlockGrid blocks(whole(size), block_of(band));
  for (std::int64_t index = 0; index < blocks.count(); ++index) {
    const auto number = [&](std::string_view what) {
      const std::string key = fmt::format("BLOCK_{}_{}_{}", what, index % blocks.across().count(),
                                          index / blocks.across().count());
      const char* text = GDALGetMetadataItem(band, key.c_str(), "TIFF");
      return text != nullptr ? parse_integer(text) : 0;
    };
    if (number("OFFSET") + number("SIZE") > file_bytes) return false;
  }
  return true;
}

}  // namespace rasterproc
