#include "io/read/vrt_plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/location.hpp"
#include "core/parse.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "io/gdal/mosaic.hpp"
#include "rasterproc/job.hpp"

namespace rasterproc {
namespace {

/// GDAL reads a VRT of fewer parts as quickly as the engine does.
constexpr std::size_t fewest_parts = 16;

struct PlainPart {
  MosaicPart part;
  std::optional<NoData> nodata;  ///< The value that lets what is below show through.
};

std::vector<const CPLXMLNode*> elements_in(const CPLXMLNode* node) {
  std::vector<const CPLXMLNode*> elements;
  for (node = node->psChild; node != nullptr; node = node->psNext) {
    if (node->eType == CXT_Element) elements.push_back(node);
  }
  return elements;
}

bool has_tag(const CPLXMLNode* node, std::initializer_list<std::string_view> tags) {
  return std::ranges::count(tags, node->pszValue) > 0;
}

bool has_whole_cells(const CPLXMLNode* source, const char* rect) {
  const CPLXMLNode* node = CPLGetXMLNode(source, rect);
  return std::ranges::all_of(std::array{"xOff", "yOff", "xSize", "ySize"}, [&](const char* name) {
    const double value = CPLAtof(CPLGetXMLValue(node, name, "0.5"));
    return std::abs(value - std::round(value)) < 1e-3;  // as near as GDAL asks
  });
}

/// Nothing if GDAL would resample, convert or mask the source's cells.
std::optional<PlainPart> plain_part(const CPLXMLNode* source, const MosaicPart& part,
                                    PixelType type) {
  const auto is_plain = [](const CPLXMLNode* node) {
    return has_tag(
        node, {"SourceFilename", "SourceBand", "SourceProperties", "SrcRect", "DstRect", "NODATA"});
  };
  const std::string_view own_type = GDALGetDataTypeName(gdal_type(type));
  const char* stated_type =
      CPLGetXMLValue(source, "SourceProperties.DataType", is_floating(type) ? own_type.data() : "");
  if (!has_tag(source, {"SimpleSource", "ComplexSource"}) ||
      !std::ranges::all_of(elements_in(source), is_plain) || !has_whole_cells(source, "SrcRect") ||
      !has_whole_cells(source, "DstRect") ||
      !is_number(CPLGetXMLValue(source, "SourceBand", "1")) || stated_type != own_type)
    return std::nullopt;
  PlainPart plain{part, std::nullopt};
  if (plain.part.taken.size() != plain.part.cells.size() || Location(plain.part.name).is_remote())
    return std::nullopt;
  if (const char* nodata = CPLGetXMLValue(source, "NODATA", nullptr);
      nodata != nullptr && has_tag(source, {"ComplexSource"}))
    plain.nodata = CPLAtofM(nodata);
  return plain;
}

/// Empty unless every source of the band is plain.
std::vector<PlainPart> plain_parts(const Mosaic& vrt, int number, const Band& band) {
  const CPLXMLNode* node = vrt.bands().at(static_cast<std::size_t>(number - 1));
  const bool is_exact = size_of(band.type) < 8 || is_floating(band.type);
  if (band.has_mask || !is_exact || band.type == PixelType::int8 ||
      CPLGetXMLNode(node, "HideNoDataValue") != nullptr ||
      std::string_view(CPLGetXMLValue(node, "subClass", "VRTSourcedRasterBand")) !=
          "VRTSourcedRasterBand")
    return {};
  std::vector<PlainPart> parts;
  for (const CPLXMLNode* child : elements_in(node)) {
    if (!std::string_view(child->pszValue).ends_with("Source")) continue;
    if (parts.size() == vrt.parts(number).size()) return {};
    const std::optional<PlainPart> part =
        plain_part(child, vrt.parts(number)[parts.size()], band.type);
    if (!part || (part->nodata && !band.nodata)) return {};
    parts.push_back(*part);
  }
  return parts;
}

/// Whether all bands have the same parts in the same places, and agree in how those are laid.
bool are_alike(const std::vector<std::vector<PlainPart>>& parts, const std::vector<Band>& bands) {
  const auto same = [&](const PlainPart& a, const PlainPart& b) {
    return a.part.name == b.part.name && a.part.cells == b.part.cells &&
           a.part.taken == b.part.taken && a.nodata.has_value() == parts[0][0].nodata.has_value();
  };
  return std::ranges::all_of(
             parts, [&](const auto& each) { return std::ranges::equal(each, parts[0], same); }) &&
         std::ranges::all_of(bands, [&](const Band& band) {
           return band.type == bands[0].type &&
                  band.nodata.has_value() == bands[0].nodata.has_value();
         });
}

using PartsByBand = std::vector<std::vector<PlainPart>>;

MosaicPlan plan_for(const BlockSource& vrt, const std::shared_ptr<const PartsByBand>& parts,
                    JobContext& context) {
  const std::vector<Band>& bands = vrt.raster().bands;
  // The mosaic holds stored values, to which the VRT's own nodata value, scale and offset apply.
  MosaicPlan plan{.raster = vrt.raster(),
                  .is_opaque = !parts->front()[0].nodata,
                  .only_nodata_is_clear = true,
                  .has_zero_gaps = !bands[0].nodata};
  for (Band& band : plan.raster.bands)
    band.type = fits_float(band.type) ? PixelType::float32 : PixelType::float64;
  for (const PlainPart& each : parts->front())
    plan.placements.push_back({plan.placements.size(), each.part.cells, each.part.corner()});
  plan.demand = demand_of(vrt.raster(), 0);
  plan.demand.parts = plan.placements.size();
  // The reading plan has counted a part's block twice, and the XML.
  plan.demand.codec_bytes =
      (vrt.codec_bytes() - std::min(vrt.codec_bytes(), 2 * kib * plan.demand.parts)) / 2;
  plan.open = [parts, &context](std::size_t index) {
    FileRequest own{
        .bands = {}, .detail = FileRequest::Detail::stored_values, .is_one_of_many = true};
    for (const std::vector<PlainPart>& band : *parts)
      own.bands.push_back({band[index].part.band, band[index].nodata});
    return open_source(parts->front()[index].part.name, own, context);
  };
  return plan;
}

bool may_be_plain(const std::string& path, const FileRequest& request) {
  const auto has_nodata = [](const BandRequest& band) { return band.nodata.has_value(); };
  std::error_code absent;
  return lower_case(path).ends_with(".vrt") && Location(path).is_local() &&
         request.open_options.empty() && std::ranges::none_of(request.bands, has_nodata) &&
         !std::filesystem::exists(Location(path + ".msk"), absent);
}

}  // namespace

std::optional<PlainVrt> open_plain_vrt(const std::string& path, const FileRequest& request,
                                       JobContext& context) {
  if (!may_be_plain(path, request)) return std::nullopt;
  const Mosaic mosaic(path);
  if (mosaic.parts(1).size() < fewest_parts ||
      CPLGetXMLNode(mosaic.root(), "subClass") != nullptr ||
      Location(mosaic.parts(1)[0].name).is_remote())
    return std::nullopt;
  FileRequest of_outline = request;
  of_outline.outlined = &mosaic;
  const std::unique_ptr<BlockSource> vrt = open_source(path, of_outline, context);

  const std::vector<Band>& bands = vrt->raster().bands;
  const bool reads_all = request.bands[0].number == Input::all_bands;
  if (reads_all && bands.size() != mosaic.bands().size()) return std::nullopt;
  const auto parts = std::make_shared<PartsByBand>();
  for (std::size_t i = 0; i < bands.size(); ++i)
    parts->push_back(plain_parts(
        mosaic, reads_all ? static_cast<int>(i) + 1 : request.bands[i].number, bands[i]));
  if (parts->front().size() < fewest_parts || !are_alike(*parts, bands)) return std::nullopt;

  const auto parts_under = [parts](const Rect& cells) {
    std::vector<std::string> names;
    for (const PlainPart& each : parts->front()) {
      if (!intersection(each.part.cells, cells).empty()) names.push_back(each.part.name);
    }
    return names;
  };
  return PlainVrt{vrt->raster(), plan_for(*vrt, parts, context), parts_under};
}

}  // namespace rasterproc
