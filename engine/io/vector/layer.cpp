#include "io/vector/layer.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "io/gdal/crs.hpp"

namespace rasterproc {
namespace {

ColumnDefinition column_of(OGRFieldDefnH field) {
  static const std::map<OGRFieldType, ColumnType> types{
      {OFTInteger, ColumnType::integer}, {OFTInteger64, ColumnType::integer},
      {OFTReal, ColumnType::real},       {OFTDate, ColumnType::date},
      {OFTTime, ColumnType::time},       {OFTDateTime, ColumnType::date_time}};
  const auto known = types.find(OGR_Fld_GetType(field));
  ColumnType type = known != types.end() ? known->second : ColumnType::text;
  if (type == ColumnType::integer && OGR_Fld_GetSubType(field) == OFSTBoolean)
    type = ColumnType::boolean;
  return {as_utf8(OGR_Fld_GetNameRef(field)),
          type,
          {{OGR_Fld_GetType(field), OGR_Fld_GetSubType(field), OGR_Fld_GetWidth(field),
            OGR_Fld_GetPrecision(field)}}};
}

/// GDAL writes "2024/05/17 10:30:00+02".
std::string in_iso_8601(const std::string& text) {
  std::string iso = replaced(replaced(text, "/", "-"), " ", "T");
  const std::size_t zone = iso.find_first_of("+-", iso.find(':'));
  if (zone == std::string::npos) return iso;
  return iso.size() == zone + 3 ? iso + ":00" : iso.insert(zone + 3, ":");
}

std::string list_as_json(OGRFeatureH feature, int field, OGRFieldType type) {
  std::vector<std::string> items;
  const auto add_numbers = [&](auto numbers_of) {
    int count = 0;
    const auto* numbers = numbers_of(feature, field, &count);
    for (int i = 0; i < count; ++i) items.push_back(nlohmann::json(numbers[i]).dump());
  };
  if (type == OFTIntegerList) add_numbers(OGR_F_GetFieldAsIntegerList);
  if (type == OFTInteger64List) add_numbers(OGR_F_GetFieldAsInteger64List);
  if (type == OFTRealList) add_numbers(OGR_F_GetFieldAsDoubleList);
  for (const std::string& text : to_strings(OGR_F_GetFieldAsStringList(feature, field)))
    items.push_back(nlohmann::json(as_utf8(text)).dump());
  return items.empty() ? "[ ]" : "[ " + join(items, ", ") + " ]";
}

FieldValue field_value(OGRFeatureH feature, int field, ColumnType type) {
  if (OGR_F_IsFieldSetAndNotNull(feature, field) == 0) return {};
  if (type == ColumnType::integer || type == ColumnType::boolean)
    return std::int64_t{OGR_F_GetFieldAsInteger64(feature, field)};
  if (type == ColumnType::real) return OGR_F_GetFieldAsDouble(feature, field);
  if (const OGRFieldType kind = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, field));
      is_list(kind))
    return list_as_json(feature, field, kind);
  std::string text = OGR_F_GetFieldAsString(feature, field);
  return type == ColumnType::text ? as_utf8(std::move(text)) : in_iso_8601(text);
}

class DatasetLayer final : public Layer {
 public:
  DatasetLayer(Dataset dataset, OGRLayerH layer, std::string name, bool is_filtered)
      : dataset_(std::move(dataset)), layer_(layer), name_(std::move(name)) {
    OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
    key_ = OGR_L_GetFIDColumn(layer);
    const bool is_users = !key_.empty() && !lower_case(key_).ends_with("fid");
    const std::string format = GDALGetDriverShortName(GDALGetDatasetDriver(dataset_.get()));
    // Where GeoJSON has no ids, GDAL counts the features, also those that a filter leaves out.
    if (key_.empty() && format == "GeoJSON" && !is_filtered) key_ = "id";
    if (OGR_FD_GetFieldIndex(fields, key_.c_str()) >= 0) key_.clear();
    if (is_users) show_key();
    for (int i = 0; i < OGR_FD_GetFieldCount(fields); ++i)
      layout.columns.push_back(column_of(OGR_FD_GetFieldDefn(fields, i)));
    layout.shape_type = static_cast<ShapeType>(OGR_L_GetGeomType(layer));
    // A GeoPackage must name a CRS, and has two names for none.
    layout.crs = read_crs(OGR_L_GetSpatialRef(layer));
    if (lower_case(layout.crs.name).starts_with("undefined")) layout.crs = {};
  }

  void read(Wanted wanted, const std::function<void(Row&)>& visit) override {
    const ReadSettings settings;
    const GdalMessages messages;
    OGR_L_ResetReading(layer_);
    Row row{.id = -1};
    bool are_counted = true;
    while (const OwnedFeature feature{OGR_L_GetNextFeature(layer_)}) {
      const std::int64_t before = std::exchange(row.id, OGR_F_GetFID(feature.get()));
      are_counted = are_counted && (row.id == before + 1 || (before == -1 && row.id == 1));
      row.fields.assign(has_own_key_ ? 1 : 0, row.id);
      for (int field = 0; wanted.fields && row.fields.size() < layout.columns.size(); ++field)
        row.fields.push_back(
            field_value(feature.get(), field, layout.columns[row.fields.size()].type));
      row.shape.reset(OGR_F_StealGeometry(feature.get()));
      visit(row);
    }
    messages.check(true, ErrorKind::input, "read", name_);
    if (!are_counted) show_key();
  }

 private:
  /// A key is an attribute to the user if they have named it, or if it is more than a count.
  void show_key() {
    if (!key_.empty() && !std::exchange(has_own_key_, true))
      layout.columns.insert(layout.columns.begin(), {key_, ColumnType::integer});
  }

  Dataset dataset_;
  OGRLayerH layer_;
  std::string name_;
  std::string key_;  ///< What to call the features' ids, unless they are no more than places.
  bool has_own_key_ = false;
};

class TableLayer final : public Layer {
 public:
  TableLayer(const FeatureTable& table, std::string name) : table_(table), name_(std::move(name)) {
    noun = "row";
    for (const TableColumn& column : table.columns) {
      layout.columns.push_back({column.name, column.type});
      if (column.values.size() != table.rows())
        fail(ErrorKind::usage, "the columns of {} differ in length", name_);
    }
    if (!table.shapes.empty() && table.shapes.size() != table.rows())
      fail(ErrorKind::usage, "{} has {} rows and {} shapes", name_, table.rows(),
           table.shapes.size());
    layout.shape_type = table.shapes.size() == table.rows() ? ShapeType::any : ShapeType::none;
    layout.crs = parse_crs(table.crs);
  }

  void read(Wanted wanted, const std::function<void(Row&)>& visit) override {
    Row row;
    for (std::size_t i = 0; i < table_.rows(); ++i) {
      row.id = static_cast<std::int64_t>(i);
      row.fields.clear();
      while (wanted.fields && row.fields.size() < table_.columns.size())
        row.fields.push_back(table_.columns[row.fields.size()].values[i]);
      const bool has_shape = wanted.shapes && !table_.shapes.empty() && !table_.shapes[i].empty();
      row.shape = has_shape ? geometry_from(table_.shapes[i]) : nullptr;
      if (has_shape && !row.shape)
        fail(ErrorKind::input, "{}, row {}: the shape is not well-known binary", name_, i);
      visit(row);
    }
  }

 private:
  const FeatureTable& table_;
  std::string name_;
};

}  // namespace

OwnedGeometry geometry_from(std::string_view wkb) {
  OGRGeometryH geometry = nullptr;
  if (!wkb.empty()) OGR_G_CreateFromWkbEx(wkb.data(), nullptr, &geometry, wkb.size());
  return OwnedGeometry(geometry);
}

std::string wkb_of(OGRGeometryH geometry) {
  if (geometry == nullptr) return {};
  std::string wkb(OGR_G_WkbSizeEx(geometry), '\0');
  OGR_G_ExportToIsoWkb(geometry, wkbNDR, reinterpret_cast<unsigned char*>(wkb.data()));
  return wkb;
}

std::string as_utf8(std::string text) {
  if (CPLIsUTF8(text.c_str(), -1) != 0) return text;
  const GdalMessages ignored;
  const std::unique_ptr<char, decltype(&VSIFree)> recoded(
      CPLRecode(text.c_str(), "CP1252", CPL_ENC_UTF8), VSIFree);
  return recoded.get();
}

std::unique_ptr<Layer> layer_of_dataset(Dataset dataset, OGRLayerH layer, std::string name,
                                        bool is_filtered) {
  return std::make_unique<DatasetLayer>(std::move(dataset), layer, std::move(name), is_filtered);
}

std::unique_ptr<Layer> layer_of_table(const FeatureTable& table, const std::string& name) {
  return std::make_unique<TableLayer>(table, name);
}

}  // namespace rasterproc
