#include "io/write/table_output.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/vector/csv_writer.hpp"
#include "io/vector/layer.hpp"
#include "io/write/vector_file_writer.hpp"

namespace rasterproc {
namespace {

/// Some drivers that are mainly for rasters can hold features too, but nobody would look there.
bool writes_tables(GDALDriverH driver, bool is_named) {
  return !driver_item(driver, GDAL_DCAP_VECTOR).empty() &&
         !driver_item(driver, GDAL_DCAP_CREATE).empty() &&
         (is_named || driver_item(driver, GDAL_DCAP_RASTER).empty() ||
          driver == GDALGetDriverByName("GPKG") || driver == GDALGetDriverByName("OpenFileGDB"));
}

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

/// Empty if the output's format holds no rows.
std::string driver_for_rows(const Output& output) {
  const std::string extension = lower_case(Location(output.name()).extension());
  std::string format = lower_case(output.format);
  if (format == "csv" ||
      (format.empty() && (extension == ".csv" || output.name() == standard_output)))
    return "CSV";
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
  return {};
}

}  // namespace

bool takes_rows(const Output& output) {
  if (!std::holds_alternative<std::string>(output.to))
    return std::holds_alternative<FeatureTable*>(output.to);
  const std::string driver = driver_for_rows(output);
  return driver == "CSV" ||
         (!driver.empty() && writes_tables(GDALGetDriverByName(driver.c_str()), false));
}

std::string table_format_of(const Output& output) {
  std::string driver = driver_for_rows(output);
  if (driver == "CSV" && !output.creation_options.empty())
    fail(ErrorKind::usage, "`--co` is for GDAL's formats, and {} is CSV, which has one form",
         output.name());
  if (driver != "CSV" && output.name() == standard_output)
    fail(ErrorKind::usage, "standard output takes only CSV; leave out `--of`");
  if (!driver.empty()) return driver;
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
  return vector_file_writer(output, table_format_of(output), files->file(), layout, context);
}

}  // namespace rasterproc
