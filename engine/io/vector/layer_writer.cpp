#include "io/vector/layer_writer.hpp"

#include <cmath>

#include "core/text.hpp"
#include "io/gdal/crs.hpp"

namespace rasterproc {
namespace {

ColumnDefinition::Native native_of(const ColumnDefinition& column, GDALDriverH driver) {
  const char* known = GDALGetMetadataItem(driver, GDAL_DMD_CREATIONFIELDDATATYPES, nullptr);
  const bool has_lists =
      known != nullptr && std::string_view(known).find("List") != std::string_view::npos;
  if (column.native && (has_lists || !is_list(column.native->type))) return *column.native;
  // A shapefile's usual field holds only eight digits before the point, too few for an area.
  if (column.type == ColumnType::real && driver == GDALGetDriverByName("ESRI Shapefile"))
    return {OFTReal, OFSTNone, 32, 15};
  // In the order of ColumnType.
  constexpr std::array types{OFTInteger64, OFTReal, OFTString,  OFTInteger,
                             OFTDate,      OFTTime, OFTDateTime};
  return {types.at(static_cast<std::size_t>(column.type)),
          column.type == ColumnType::boolean ? OFSTBoolean : OFSTNone, 0, 0};
}

}  // namespace

LayerWriter::LayerWriter(GDALDatasetH dataset, const std::string& layer_name,
                         const TableLayout& layout, const StringList& options,
                         const std::string& name, JobContext& context)
    : dataset_(dataset), shape_type_(static_cast<OGRwkbGeometryType>(layout.shape_type)) {
  GdalMessages messages;
  const SpatialReference crs = to_gdal(layout.crs);
  const bool has_crs = !layout.crs.wkt.empty() && shape_type_ != wkbNone;
  layer_ = GDALDatasetCreateLayer(dataset, layer_name.c_str(), has_crs ? crs.get() : nullptr,
                                  shape_type_, options.get());
  messages.check(layer_ != nullptr, ErrorKind::output, "create", name);
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer_);
  const int before = OGR_FD_GetFieldCount(fields);
  for (const ColumnDefinition& column : layout.columns) {
    const auto [type, subtype, width, precision] = native_of(column, GDALGetDatasetDriver(dataset));
    const std::unique_ptr<void, decltype(&OGR_Fld_Destroy)> field(
        OGR_Fld_Create(column.name.c_str(), static_cast<OGRFieldType>(type)), OGR_Fld_Destroy);
    OGR_Fld_SetSubType(field.get(), static_cast<OGRFieldSubType>(subtype));
    // Text that has come to be UTF-8 may be wider than it was.
    if (type != OFTString) OGR_Fld_SetWidth(field.get(), width);
    OGR_Fld_SetPrecision(field.get(), precision);
    const bool is_made = OGR_L_CreateField(layer_, field.get(), TRUE) == OGRERR_NONE &&
                         OGR_FD_GetFieldCount(fields) > before + std::ssize(places_);
    messages.check(is_made, ErrorKind::output, fmt::format("make the column '{}' in", column.name),
                   name);
    places_.push_back(OGR_FD_GetFieldCount(fields) - 1);
  }
  messages.pass_on_warnings(context, name);
  feature_.reset(OGR_F_Create(fields));
  is_in_transaction_ = GDALDatasetTestCapability(dataset, ODsCTransactions) != 0 &&
                       GDALDatasetStartTransaction(dataset, FALSE) == OGRERR_NONE;
}

void LayerWriter::set_field(int index, const FieldValue& value) {
  OGRFeatureH feature = feature_.get();
  const auto* real = std::get_if<double>(&value);
  const auto* text = std::get_if<std::string>(&value);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) {
    OGR_F_SetFieldInteger64(feature, index, *whole);
  } else if (real != nullptr && !std::isnan(*real)) {
    OGR_F_SetFieldDouble(feature, index, *real);
  } else if (text == nullptr) {
    OGR_F_SetFieldNull(feature, index);
  } else if (OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, index)) == OFTBinary) {
    int size = 0;
    const std::unique_ptr<GByte, decltype(&VSIFree)> bytes(CPLHexToBinary(text->c_str(), &size),
                                                           VSIFree);
    OGR_F_SetFieldBinary(feature, index, size, bytes.get());
  } else {
    OGR_F_SetFieldString(feature, index, text->c_str());
  }
}

bool LayerWriter::add(std::span<const FieldValue> fields, OwnedGeometry shape) {
  for (std::size_t i = 0; i < fields.size(); ++i) set_field(places_[i], fields[i]);
  OGRGeometryH geometry = shape.release();
  // A layer that has shapes of several parts has only such.
  if (geometry != nullptr && wkbFlatten(shape_type_) != wkbUnknown &&
      OGR_G_GetGeometryType(geometry) != shape_type_)
    geometry = OGR_G_ForceTo(geometry, shape_type_, nullptr);
  if (shape_type_ != wkbNone) OGR_F_SetGeometryDirectly(feature_.get(), geometry);
  OGR_F_SetFID(feature_.get(), OGRNullFID);
  return OGR_L_CreateFeature(layer_, feature_.get()) == OGRERR_NONE;
}

bool LayerWriter::commit() {
  feature_.reset();
  return !is_in_transaction_ || GDALDatasetCommitTransaction(dataset_) == OGRERR_NONE;
}

}  // namespace rasterproc
