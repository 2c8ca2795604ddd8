#include "io/write/vector_file_writer.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "io/publish/sidecars.hpp"
#include "io/vector/geopackage_writer.hpp"
#include "io/vector/layer_writer.hpp"
#include "io/write/copy_checks.hpp"

namespace rasterproc {
namespace {

constexpr std::string_view other_formats = "write .gpkg or .csv";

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
  VectorFileWriter(const Output& output, const std::string& format, const Location& file,
                   const TableLayout& layout, JobContext& context)
      : name_(output.name()),
        file_(file),
        drops_shapeless_(format == "FlatGeobuf"),
        has_shapes_(layout.shape_type != ShapeType::none),
        context_(context) {
    // The file is published only once it is whole, so SQLite need not guard against a crash.
    const GdalSetting unsynced("OGR_SQLITE_SYNCHRONOUS", "OFF");
    const GdalSetting unjournalled("OGR_SQLITE_JOURNAL", "OFF");
    GdalMessages messages;
    GDALDriverH driver = GDALGetDriverByName(format.c_str());
    StringList of_file;
    StringList of_layer;
    if (format == "ESRI Shapefile") of_layer.set("ENCODING", "UTF-8");
    if (format == "GPKG") {
      of_layer.set("FID", unused_name("fid", layout));
      of_layer.set("GEOMETRY_NAME", unused_name("geom", layout));
    }
    for (const std::string& option : option_list(output.creation_options, "`--co`").strings()) {
      const std::string key = option.substr(0, option.find('='));
      const bool is_of_file = lower_case(driver_item(driver, GDAL_DMD_CREATIONOPTIONLIST))
                                  .find("name='" + lower_case(key) + "'") != std::string::npos;
      (is_of_file ? of_file : of_layer).set(key.c_str(), option.c_str() + key.size() + 1);
    }
    // GDAL would take the partial folder for the archive, since its name holds ".xlsx" too.
    if (format == "XLSX") in_memory_ = fmt::format("/vsimem/{}.xlsx", fmt::ptr(this));
    if (!reopen_other_layers(format))
      dataset_.reset(GDALCreate(driver, in_memory_.empty() ? file.c_str() : in_memory_.c_str(), 0,
                                0, 0, GDT_Unknown, of_file.get()));
    messages.check(dataset_ != nullptr, ErrorKind::output, "create", name_);
    layer_.emplace(dataset_.get(), Location(name_).stem(), layout, of_layer, name_, context);
    messages.pass_on_warnings(context_, name_);
  }

  ~VectorFileWriter() override {
    const GdalMessages ignored;
    layer_.reset();
    dataset_.reset();
    if (!in_memory_.empty()) VSIUnlink(in_memory_.c_str());
  }

  [[nodiscard]] bool takes_shapes() const override { return has_shapes_; }

  [[nodiscard]] OGRLayerH layer() const { return layer_->layer(); }

  void write(std::span<const TableRow> rows) override {
    GdalMessages messages;
    const auto add = [this](const TableRow& row) {
      OwnedGeometry shape = geometry_from(row.shape);
      ++count_;
      if (drops_shapeless_ && (!shape || OGR_G_IsEmpty(shape.get()) != 0))
        fail(ErrorKind::output, "cannot write {}: row {} has no shape, which that format needs; {}",
             name_, count_, other_formats);
      return layer_->add(row.fields, std::move(shape));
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
    const bool is_there = in_memory_.empty() || CPLCopyFile(file_.c_str(), in_memory_.c_str()) == 0;
    check_disk_is_not_full(file_.parent_path(), name_);
    messages.check(is_committed && is_there, ErrorKind::output, "write", name_);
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
  std::string in_memory_;  ///< Where GDAL writes it first, if not to `file_`.
  bool drops_shapeless_;
  bool has_shapes_;
  JobContext& context_;
  Dataset dataset_;
  std::optional<LayerWriter> layer_;
  std::int64_t count_ = 0;
  bool has_warned_ = false;
};

}  // namespace

std::string driver_item(GDALDriverH driver, const char* key) {
  const char* text = GDALGetMetadataItem(driver, key, nullptr);
  return text != nullptr ? text : "";
}

std::unique_ptr<TableWriter> vector_file_writer(const Output& output, const std::string& format,
                                                const Location& file, const TableLayout& layout,
                                                JobContext& context) {
  if (layout.shape_type == ShapeType::none &&
      (format == "FlatGeobuf" ||
       (format == "ESRI Shapefile" && lower_case(file.extension()) != ".dbf")))
    fail(ErrorKind::usage, "{} must have shapes, and these rows have none; {}", output.name(),
         other_formats);
  auto writer = std::make_unique<VectorFileWriter>(output, format, file, layout, context);
  const bool is_usual = format == "GPKG" && output.creation_options.empty();
  std::optional layer = is_usual ? GeoPackageLayer::of(writer->layer()) : std::nullopt;
  if (!layer) return writer;
  writer->close();
  return geopackage_writer(file, output.name(), std::move(*layer));
}

}  // namespace rasterproc
