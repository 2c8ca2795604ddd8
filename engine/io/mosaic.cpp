#include "io/mosaic.hpp"

#include <cpl_minixml.h>

#include <cmath>
#include <filesystem>

namespace rasterproc {

std::vector<MosaicPart> parts_of(GDALDatasetH dataset, const std::string& path) {
  const GdalMessages ignored;  // a part that is lost is reported when it is read
  const CSLConstList xml =
      format_of(dataset) == "VRT" ? GDALGetMetadata(dataset, "xml:VRT") : nullptr;
  const CPLXMLTreeCloser tree(xml != nullptr ? CPLParseXMLString(xml[0]) : nullptr);
  const CPLXMLNode* band = CPLGetXMLNode(tree.get(), "=VRTDataset.VRTRasterBand");

  std::vector<MosaicPart> parts;
  for (const CPLXMLNode* node = band != nullptr ? band->psChild : nullptr; node != nullptr;
       node = node->psNext) {
    if (CPLGetXMLNode(node, "DstRect") == nullptr) continue;
    const auto number = [node](const char* name) -> std::int64_t {
      return std::llround(CPLAtof(CPLGetXMLValue(node, name, "0")));
    };
    const bool is_relative = CPLTestBool(CPLGetXMLValue(node, "SourceFilename.relativeToVRT", "0"));
    const Rect cells{number("DstRect.xOff"), number("DstRect.yOff"), number("DstRect.xSize"),
                     number("DstRect.ySize")};
    parts.push_back({(is_relative ? std::filesystem::path(path).parent_path() : "") /
                         CPLGetXMLValue(node, "SourceFilename", ""),
                     cells,
                     {cells.x - number("SrcRect.xOff"), cells.y - number("SrcRect.yOff")}});
  }
  return parts;
}

}  // namespace rasterproc
