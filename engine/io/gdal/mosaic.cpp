#include "io/gdal/mosaic.hpp"

#include <algorithm>
#include <cmath>

namespace rasterproc {
namespace {

/// The parsed XML of a VRT. Null for any other dataset.
CPLXMLTreeCloser xml_of(GDALDatasetH dataset) {
  const GdalMessages ignored;  // a missing part is reported when it is read
  const CSLConstList xml =
      format_of(dataset) == "VRT" ? GDALGetMetadata(dataset, "xml:VRT") : nullptr;
  return CPLXMLTreeCloser(xml != nullptr ? CPLParseXMLString(xml[0]) : nullptr);
}

std::int64_t number_in(const CPLXMLNode* node, const char* name) {
  return std::llround(CPLAtof(CPLGetXMLValue(node, name, "0")));
}

std::string file_in(const CPLXMLNode* node, const Location& folder) {
  const bool is_relative = CPLTestBool(CPLGetXMLValue(node, "SourceFilename.relativeToVRT", "0"));
  const char* name = CPLGetXMLValue(node, "SourceFilename", "");
  return is_relative && !folder.empty() ? (folder / name).text() : name;
}

bool names_a_source(std::string_view tag) {
  return tag == "SourceFilename" || tag == "SourceDataset";
}

Rect rect_in(const CPLXMLNode* node) {
  return {number_in(node, "xOff"), number_in(node, "yOff"), number_in(node, "xSize"),
          number_in(node, "ySize")};
}

bool is_part(const CPLXMLNode* node) { return CPLGetXMLNode(node, "DstRect") != nullptr; }

/// A copy of an element without its siblings, and with only the first of its parts.
CPLXMLNode* with_one_part(const CPLXMLNode* node) {
  CPLXMLNode* copy = CPLCreateXMLNode(nullptr, node->eType, node->pszValue);
  bool has_part = false;
  for (const CPLXMLNode* child = node->psChild; child != nullptr; child = child->psNext) {
    if (!is_part(child) || !std::exchange(has_part, true))
      CPLAddXMLChild(copy, with_one_part(child));
  }
  return copy;
}

}  // namespace

Mosaic::Mosaic(GDALDatasetH dataset, std::string path)
    : path_(std::move(path)), size_(size_of_dataset(dataset)), tree_(xml_of(dataset)) {
  find_bands();
}

Mosaic::Mosaic(const std::string& path) : path_(path), tree_(nullptr) {
  const GdalMessages ignored;  // GDAL's driver will report them
  tree_.reset(CPLParseXMLFile(path.c_str()));
  size_ = {number_in(root(), "rasterXSize"), number_in(root(), "rasterYSize")};
  find_bands();
}

void Mosaic::find_bands() {
  for (const CPLXMLNode* node = CPLGetXMLNode(root(), "VRTRasterBand"); node != nullptr;
       node = node->psNext) {
    if (std::string_view(node->pszValue) == "VRTRasterBand") bands_.push_back(node);
  }
}

const CPLXMLNode* Mosaic::root() const { return CPLGetXMLNode(tree_.get(), "=VRTDataset"); }

const std::vector<MosaicPart>& Mosaic::parts(int band) const {
  const auto [found, is_new] = parts_.try_emplace(band);
  if (!is_new || band > std::ssize(bands_)) return found->second;
  const Location folder = Location(path_).parent_path();
  for (const CPLXMLNode* node = bands_[static_cast<std::size_t>(band - 1)]->psChild;
       node != nullptr; node = node->psNext) {
    if (!is_part(node)) continue;
    found->second.push_back(
        {file_in(node, folder), std::max(1, static_cast<int>(number_in(node, "SourceBand"))),
         rect_in(CPLGetXMLNode(node, "SrcRect")), rect_in(CPLGetXMLNode(node, "DstRect"))});
  }
  return found->second;
}

std::string Mosaic::outline() const {
  return xml_text(CPLXMLTreeCloser(with_one_part(root())).get());
}

std::set<NamedSource> Mosaic::sources() const {
  const Location folder = Location(path_).parent_path();
  std::set<NamedSource> sources;
  for_each_element(tree_.get(), [&](const CPLXMLNode* node, std::string_view tag) {
    if (!names_a_source(tag)) return;
    const bool is_relative = CPLTestBool(CPLGetXMLValue(node, "relativeToVRT", "0"));
    sources.insert({CPLGetXMLValue(node, nullptr, ""), is_relative ? folder : ""});
  });
  return sources;
}

std::optional<std::string> Mosaic::renamed(
    const std::function<std::string(const std::string&)>& rename) const {
  const auto changes = [&](const NamedSource& source) {
    return rename(source.name) != source.name;
  };
  if (std::ranges::none_of(sources(), changes)) return std::nullopt;
  const CPLXMLTreeCloser copy(CPLCloneXMLTree(tree_.get()));
  for_each_element(copy.get(), [&](const CPLXMLNode* node, std::string_view tag) {
    for (CPLXMLNode* child = node->psChild; child != nullptr && names_a_source(tag);
         child = child->psNext) {
      if (child->eType == CXT_Text)
        CPLFree(std::exchange(child->pszValue, CPLStrdup(rename(child->pszValue).c_str())));
    }
  });
  return xml_text(copy.get());
}

bool Mosaic::warps() const {
  return CPLGetXMLNode(tree_.get(), "=VRTDataset.GDALWarpOptions") != nullptr;
}

bool Mosaic::has_cutline() const {
  return CPLGetXMLNode(tree_.get(), "=VRTDataset.GDALWarpOptions.Cutline") != nullptr;
}

std::vector<std::pair<std::string, std::uint64_t>> Mosaic::raw_files() const {
  std::vector<std::pair<std::string, std::uint64_t>> files;
  for (const CPLXMLNode* band : bands_) {
    if (std::string_view(CPLGetXMLValue(band, "subClass", "")) != "VRTRawRasterBand") continue;
    const auto span = [band](const char* step, std::int64_t cells) {
      return std::max<std::int64_t>(number_in(band, step), 0) * (cells - 1);
    };
    const GDALDataType type = GDALGetDataTypeByName(CPLGetXMLValue(band, "dataType", ""));
    const std::int64_t end = number_in(band, "ImageOffset") + span("LineOffset", size_.height) +
                             span("PixelOffset", size_.width) + GDALGetDataTypeSizeBytes(type);
    files.emplace_back(file_in(band, Location(path_).parent_path()),
                       static_cast<std::uint64_t>(end));
  }
  return files;
}

}  // namespace rasterproc
