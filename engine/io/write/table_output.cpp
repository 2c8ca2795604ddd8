#include "io/write/table_output.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/publish/sidecars.hpp"
#include "io/vector/csv_writer.hpp"
#include "io/vector/geopackage_writer.hpp"
#include "io/vector/layer_writer.hpp"
#include "io/write/copy_checks.hpp"

namespace rasterproc {
namespace {

std::string driver_item(GDALDriverH driver, const char* key) {
  const char* text = GDALGetMetadataItem(driver, key, nullptr);
  return text != nullptr ? text : "";
}

/// Some drivers that are mainly for rasters can hold features too, but nobody would look there.
bool writes_tables(GDALDriverH driver, bool is_named) {
  return !driver_item(driver, GDAL_DCAP_VECTOR).empty() &&
         !driver_item(driver, GDAL_DCAP_CREATE).empty() &&
         (is_named || driver_item(driver, GDAL_DCAP_RASTER).empty() ||
          driver == GDALGetDriverByName("GPKG") || driver == GDALGetDriverByName("OpenFileGDB"));
}

/// A name like `usual` that no column has.
std::string unused_name(std::string usual, const TableLayout& layout) {
  const auto is_it = [&](const ColumnDefinition& column) {
    return lower_case(column.name) == usual;
  };
  while (std::ranges::any_of(layout.columns, is_it)) usual += "_";
  return usual;
}

class VectorFileWriter final : public TableWriter {
 public:
  VectorFileWriter(const Output& output, const Location& file, const TableLayout& layout,
                   JobContext& context)
      : name_(output.name()),
        file_(file),
        has_shapes_(layout.shape_type != ShapeType::none),
        context_(context) {
    // The file is published only once it is whole, so SQLite need not guard against a crash.
    const CPLConfigOptionSetter unsynced("OGR_SQLITE_SYNCHRONOUS", "OFF", false);
    const CPLConfigOptionSetter unjournalled("OGR_SQLITE_JOURNAL", "OFF", false);
    GdalMessages messages;
    const std::string format = table_format_of(output);
    GDALDriverH driver = GDALGetDriverByName(format.c_str());
    CPLStringList of_file;
    CPLStringList of_layer;
    if (format == "ESRI Shapefile") of_layer.SetNameValue("ENCODING", "UTF-8");
    if (format == "GPKG") {
      of_layer.SetNameValue("FID", unused_name("fid", layout).c_str());
      of_layer.SetNameValue("GEOMETRY_NAME", unused_name("geom", layout).c_str());
    }
    for (const std::string& option :
         to_strings(option_list(output.creation_options, "`--co`").List())) {
      const std::string key = option.substr(0, option.find('='));
      const bool is_of_file = lower_case(driver_item(driver, GDAL_DMD_CREATIONOPTIONLIST))
                                  .find("name='" + lower_case(key) + "'") != std::string::npos;
      (is_of_file ? of_file : of_layer).SetNameValue(key.c_str(), option.c_str() + key.size() + 1);
    }
    if (!reopen_other_layers(format))
      dataset_.reset(GDALCreate(driver, file.c_str(), 0, 0, 0, GDT_Unknown, of_file.List()));
    messages.check(dataset_ != nullptr, ErrorKind::output, "create", name_);
    layer_.emplace(dataset_.get(), Location(name_).stem(), layout, of_layer, name_, context);
    messages.pass_on_warnings(context_, name_);
  }

  [[nodiscard]] bool takes_shapes() const override { return has_shapes_; }

  [[nodiscard]] OGRLayerH layer() const { return layer_->layer(); }

  void write(std::span<const TableRow> rows) override {
    GdalMessages messages;
    const auto add = [this](const TableRow& row) {
      return layer_->add(row.fields, geometry_from(row.shape));
    };
    messages.check(std::ranges::all_of(rows, add), ErrorKind::output, "write", name_);
    // A driver may warn for each row.
    if (const std::vector<std::string> warnings = messages.take_warnings();
        !warnings.empty() && !std::exchange(has_warned_, true))
      context_.warn("{}: {}", name_, warnings[0]);
  }

  void close() override {
    GdalMessages messages;
    const bool is_committed = layer_->commit();
    GDALClose(dataset_.release());  // GDAL 3.6 reports a failure here only as a message
    check_disk_is_not_full(file_.parent_path(), name_);
    messages.check(is_committed, ErrorKind::output, "write", name_);
    messages.pass_on_warnings(context_, name_);
  }

 private:
  /// If the output is a database that holds more than our layer, goes on with a copy of it that
  /// lacks only that.
  bool reopen_other_layers(const std::string& format) {
    const std::string own = lower_case(Location(name_).stem());
    if (!Location(name_).is_local() || !is_database(name_)) return false;
    check_database_is_closed(name_);
    std::error_code error;
    std::filesystem::copy_file(Location(name_), file_, error);
    if (error) fail(ErrorKind::output, "cannot write {}: {}", name_, error.message());
    const GdalMessages ignored;
    const std::array<const char*, 2> formats{format.c_str(), nullptr};
    dataset_.reset(GDALOpenEx(file_.c_str(), GDAL_OF_VECTOR | GDAL_OF_RASTER | GDAL_OF_UPDATE,
                              formats.data(), nullptr, nullptr));
    if (!dataset_)
      fail(ErrorKind::output,
           "cannot write {}: it is a database that {} cannot open, and its contents would be lost",
           name_, format);
    int place = GDALDatasetGetLayerCount(dataset_.get()) - 1;
    while (place >= 0 &&
           lower_case(OGR_L_GetName(GDALDatasetGetLayer(dataset_.get(), place))) != own)
      --place;
    if (place >= 0) GDALDatasetDeleteLayer(dataset_.get(), place);
    return true;
  }

  std::string name_;
  Location file_;
  bool has_shapes_;
  JobContext& context_;
  Dataset dataset_;
  std::optional<LayerWriter> layer_;
  bool has_warned_ = false;
};

/// GEOS, and so most programs that take shapes in memory, cannot read curves.
std::string without_curves(const std::string& wkb) {
  const OwnedGeometry shape = geometry_from(wkb);
  if (!shape || OGR_G_HasCurveGeometry(shape.get(), FALSE) == 0) return wkb;
  return wkb_of(OwnedGeometry(OGR_G_GetLinearGeometry(shape.get(), 0, nullptr)).get());
}

class MemoryTableWriter final : public TableWriter {
 public:
  MemoryTableWriter(FeatureTable& target, const TableLayout& layout)
      : target_(target), has_shapes_(layout.shape_type != ShapeType::none) {
    for (const ColumnDefinition& column : layout.columns)
      table_.columns.push_back({column.name, column.type});
    if (has_shapes_) table_.crs = layout.crs.wkt;
  }

  [[nodiscard]] bool takes_shapes() const override { return has_shapes_; }

  void write(std::span<const TableRow> rows) override {
    for (const TableRow& row : rows) {
      for (std::size_t i = 0; i < row.fields.size(); ++i)
        table_.columns[i].values.push_back(row.fields[i]);
      if (has_shapes_) table_.shapes.push_back(without_curves(row.shape));
    }
  }

  void close() override { target_ = std::move(table_); }

 private:
  FeatureTable& target_;
  bool has_shapes_;
  FeatureTable table_;
};

}  // namespace

std::string table_format_of(const Output& output) {
  const std::string extension = lower_case(Location(output.name()).extension());
  std::string format = lower_case(output.format);
  if (format.empty() && (extension == ".csv" || output.name() == standard_output)) format = "csv";
  if (format == "csv" && !output.creation_options.empty())
    fail(ErrorKind::usage, "`--co` is for GDAL's formats, and {} is CSV, which has one form",
         output.name());
  if (format == "csv") return "CSV";
  if (output.name() == standard_output)
    fail(ErrorKind::usage, "standard output takes only CSV; leave out `--of`");
  start_gdal();
  if (format.empty() && extension == ".json") format = "geojson";
  for (int i = 0; i < GDALGetDriverCount(); ++i) {
    GDALDriverH driver = GDALGetDriver(i);
    std::string name = GDALGetDriverShortName(driver);
    const bool is_it =
        format.empty()
            ? !extension.empty() &&
                  std::ranges::count(split(driver_item(driver, GDAL_DMD_EXTENSIONS), ' '),
                                     extension.substr(1)) > 0
            : lower_case(name) == format;
    if (is_it && writes_tables(driver, !format.empty())) return name;
  }
  fail(ErrorKind::usage,
       "{} is to hold a table or features, and {} cannot; write .csv, - for standard output, or a "
       "vector format such as .gpkg, .geojson, .fgb or .shp",
       output.name(),
       output.format.empty() ? "a file of that name" : "the format " + output.format);
}

std::unique_ptr<TableWriter> table_writer(const Output& output, const AtomicOutput* files,
                                          TableLayout layout, JobContext& context) {
  if (FeatureTable* const* table = std::get_if<FeatureTable*>(&output.to))
    return std::make_unique<MemoryTableWriter>(**table, layout);
  if (files == nullptr) return csv_writer({}, "standard output", std::move(layout));
  files->clear_files();
  if (table_format_of(output) == "CSV")
    return csv_writer(files->file(), output.name(), std::move(layout));
  auto writer = std::make_unique<VectorFileWriter>(output, files->file(), layout, context);
  const bool is_usual = table_format_of(output) == "GPKG" && output.creation_options.empty();
  std::optional layer = is_usual ? GeoPackageLayer::of(writer->layer()) : std::nullopt;
  if (!layer) return writer;
  writer->close();
  return geopackage_writer(files->file(), output.name(), std::move(*layer));
}

}  // namespace rasterproc
