#include "io/vector/geopackage_writer.hpp"

#include <ogr_core.h>

#include <algorithm>
#include <bit>

#include "core/text.hpp"
#include "io/vector/packed_rtree.hpp"

namespace rasterproc {
namespace {

class GeoPackageWriter final : public TableWriter {
 public:
  GeoPackageWriter(const Location& file, std::string name, GeoPackageLayer layer)
      : layer_(std::move(layer)), database_(file, std::move(name)) {
    // The file is published only once it is whole, so SQLite need not guard against a crash.
    database_.run("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN");
    // These keep the index and the count, a row at a time.
    const std::string own = " FROM sqlite_master WHERE type = 'trigger' AND tbl_name = " + text_;
    triggers_ = database_.run("SELECT sql" + own);
    for (const std::string& trigger : database_.run("SELECT name" + own))
      database_.run("DROP TRIGGER " + sqlite::quoted(trigger));
    if (!takes_shapes()) return;
    const std::string crs = "SELECT srs_id FROM gpkg_geometry_columns WHERE table_name = " + text_;
    crs_ = std::stoi(database_.run(crs).at(0));
    index_.emplace(database_, "rtree_" + layer_.table + "_" + layer_.shape_column);
    layer_.columns.push_back(layer_.shape_column);
  }

  [[nodiscard]] bool takes_shapes() const override { return !layer_.shape_column.empty(); }

  void write(std::span<const TableRow> rows) override {
    blobs_.clear();
    std::vector<std::size_t> ends{0};
    for (const TableRow& row : rows) {
      ++count_;
      if (takes_shapes()) add_blob(row.shape);
      ends.push_back(blobs_.size());
    }
    std::vector<std::string> columns;
    for (const std::string& column : layer_.columns) columns.push_back(sqlite::quoted(column));
    const auto bind = [&](std::size_t i, sqlite::Binder& binder) {
      for (const FieldValue& field : rows[i].fields) binder.add(field);
      if (takes_shapes())
        binder.add_bytes(std::string_view(blobs_).substr(ends[i], ends[i + 1] - ends[i]));
    };
    database_.insert(fmt::format("{}({})", sqlite::quoted(layer_.table), join(columns)),
                     columns.size(), rows.size(), bind);
  }

  void close() override {
    if (index_) index_->finish();
    if (extent_.IsInit() != 0)
      database_.run(
          fmt::format("UPDATE gpkg_contents SET min_x = {}, min_y = {}, max_x = {}, max_y = {} "
                      "WHERE table_name = {}",
                      extent_.MinX, extent_.MinY, extent_.MaxX, extent_.MaxY, text_));
    if (!database_.run("SELECT 1 FROM sqlite_master WHERE name = 'gpkg_ogr_contents'").empty())
      database_.run(fmt::format(
          "UPDATE gpkg_ogr_contents SET feature_count = {} WHERE table_name = {}", count_, text_));
    for (const std::string& trigger : triggers_) database_.run(trigger);
    database_.run("COMMIT");
    database_.close();
  }

 private:
  void append(const auto& value) {
    blobs_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  /// Adds a shape in the GeoPackage's own encoding to `blobs_`, and its box to the index.
  void add_blob(const std::string& wkb) {
    OwnedGeometry shape = geometry_from(wkb);
    if (!shape) return;
    // A layer that has shapes of several parts has only such.
    const bool is_forced = OGR_G_GetGeometryType(shape.get()) != layer_.shape_type;
    if (is_forced) shape.reset(OGR_G_ForceTo(shape.release(), layer_.shape_type, nullptr));
    OGREnvelope ends;
    OGR_G_GetEnvelope(shape.get(), &ends);
    const std::array box{ends.MinX, ends.MaxX, ends.MinY, ends.MaxY};
    const bool is_empty = OGR_G_IsEmpty(shape.get()) != 0;
    const bool has_box = !is_empty && wkbFlatten(layer_.shape_type) != wkbPoint;
    const int flags = (std::endian::native == std::endian::little ? 1 : 0) | (has_box ? 2 : 0) |
                      (is_empty ? 16 : 0);
    blobs_ += {'G', 'P', 0, static_cast<char>(flags)};
    append(crs_);
    if (has_box) append(box);
    blobs_ += is_forced ? std::string_view(wkb_of(shape.get())) : wkb;
    if (is_empty || !index_) return;
    index_->add(count_, box);
    extent_.Merge(ends);
  }

  GeoPackageLayer layer_;
  std::string text_ = sqlite::quoted(layer_.table, '\'');  ///< The table's name, as a text of SQL.
  sqlite::Database database_;
  std::vector<std::string> triggers_;
  std::int32_t crs_ = 0;
  std::optional<PackedRtree> index_;
  OGREnvelope extent_;
  std::int64_t count_ = 0;
  std::string blobs_;  ///< Of the rows that are being written.
};

}  // namespace

std::optional<GeoPackageLayer> GeoPackageLayer::of(OGRLayerH layer) {
  GeoPackageLayer found{OGR_L_GetName(layer), OGR_L_GetGeometryColumn(layer),
                        OGR_L_GetGeomType(layer)};
  const OGRwkbGeometryType flat = wkbFlatten(found.shape_type);
  if (flat != wkbNone && (flat < wkbPoint || flat > wkbMultiPolygon)) return {};
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
  for (int i = 0; i < OGR_FD_GetFieldCount(fields); ++i) {
    constexpr std::array plain{OFTInteger, OFTInteger64, OFTReal, OFTString, OFTDate};
    OGRFieldDefnH field = OGR_FD_GetFieldDefn(fields, i);
    if (std::ranges::count(plain, OGR_Fld_GetType(field)) == 0) return {};
    found.columns.emplace_back(OGR_Fld_GetNameRef(field));
  }
  return found;
}

std::unique_ptr<TableWriter> geopackage_writer(const Location& file, std::string name,
                                               GeoPackageLayer layer) {
  return std::make_unique<GeoPackageWriter>(file, std::move(name), std::move(layer));
}

}  // namespace rasterproc
