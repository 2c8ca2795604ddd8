#include "io/gdal/qgis_style.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/gdal/gdal.hpp"

namespace rasterproc {
namespace {

std::string style_attribute(const CPLXMLNode* node, const char* path, const char* otherwise = "") {
  return CPLGetXMLValue(node, path, otherwise);
}

/// The row of a colour map for an entry, whose colour is "#rrggbb".
std::string colour_map_row(const CPLXMLNode* entry) {
  const std::string colour = style_attribute(entry, "color");
  if (colour.size() != 7 ||
      colour.find_first_not_of("0123456789abcdefABCDEF", 1) != std::string::npos)
    fail(ErrorKind::usage, "'{}' is not a colour of the form #rrggbb", colour);
  const auto part = [&](std::size_t at) { return std::stoi(colour.substr(at, 2), nullptr, 16); };
  return fmt::format("{},{},{},{},{}\n", style_attribute(entry, "value"), part(1), part(3), part(5),
                     style_attribute(entry, "alpha", "255"));
}

std::string grey_rows(const CPLXMLNode* renderer) {
  const bool is_reversed = style_attribute(renderer, "gradient") == "WhiteToBlack";
  return fmt::format("{},{}\n{},{}\n",
                     style_attribute(renderer, "contrastEnhancement.minValue", "0%"),
                     is_reversed ? "white" : "black",
                     style_attribute(renderer, "contrastEnhancement.maxValue", "100%"),
                     is_reversed ? "black" : "white");
}

}  // namespace

std::optional<QgisStyle> read_qgis_style(const std::string& text) {
  if (!trimmed(text).starts_with('<')) return std::nullopt;
  const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
  const CPLXMLTreeCloser tree(CPLParseXMLString(text.c_str()));
  if (!tree) fail(ErrorKind::usage, "its XML is damaged: {}", CPLGetLastErrorMsg());
  const CPLXMLNode* renderer = CPLSearchXMLNode(tree.get(), "=rasterrenderer");
  const std::string type = style_attribute(renderer, "type");
  std::string rows = type == "singlebandgray" ? grey_rows(renderer) : "";
  for_each_element(renderer != nullptr ? renderer->psChild : nullptr,
                   [&](const CPLXMLNode* node, std::string_view tag) {
                     if (tag == "item" || tag == "paletteEntry") rows += colour_map_row(node);
                   });
  if (rows.empty()) {
    fail(ErrorKind::usage,
         "it has no colours for values; save a raster layer's style from QGIS, as singleband "
         "pseudocolor, singleband gray or paletted");
  }
  const std::vector<std::string> nodata = split(style_attribute(renderer, "nodataColor"), ',');
  if (nodata.size() >= 4)
    rows += fmt::format("nv,{}\n", join({nodata.begin(), nodata.begin() + 4}));
  const std::string kind = style_attribute(renderer, "rastershader.colorrampshader.colorRampType",
                                           type == "paletted" ? "EXACT" : "INTERPOLATED");
  return QgisStyle{
      fmt::format("INTERPOLATION:{}\n{}", kind, rows),
      kind == "DISCRETE" || style_attribute(renderer, "rastershader.colorrampshader.clip") == "1"};
}

}  // namespace rasterproc
