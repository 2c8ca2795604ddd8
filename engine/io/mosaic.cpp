#include "io/mosaic.hpp"

#include <cpl_minixml.h>

#include <cmath>
#include <filesystem>

namespace rasterproc {

namespace {

/// Null unless it is a VRT.
CPLXMLTreeCloser xml_of(GDALDatasetH dataset) {
  const GdalMessages ignored;  // a part that is lost is reported when it is read
  const CSLConstList xml =
      format_of(dataset) == "VRT" ? GDALGetMetadata(dataset, "xml:VRT") : nullptr;
  return CPLXMLTreeCloser(xml != nullptr ? CPLParseXMLString(xml[0]) : nullptr);
}

void add_sources(const CPLXMLNode* node, const std::filesystem::path& folder,
                 std::set<NamedSource>& sources) {
  for (; node != nullptr; node = node->psNext) {
    const std::string_view tag = node->pszValue;
    if (tag == "SourceFilename" || tag == "SourceDataset") {
      const bool is_relative = CPLTestBool(CPLGetXMLValue(node, "relativeToVRT", "0"));
      sources.insert({CPLGetXMLValue(node, nullptr, ""), is_relative ? folder : ""});
    } else {
      add_sources(node->psChild, folder, sources);
    }
  }
}

}  // namespace

std::set<NamedSource> sources_of(GDALDatasetH dataset, const std::string& path) {
  std::set<NamedSource> sources;
  add_sources(xml_of(dataset).get(), std::filesystem::path(path).parent_path(), sources);
  return sources;
}

std::vector<MosaicPart> parts_of(GDALDatasetH dataset, const std::string& path) {
  const CPLXMLTreeCloser tree = xml_of(dataset);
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
