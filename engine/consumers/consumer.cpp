#include "consumers/consumer.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {

using OpenConsumer = std::unique_ptr<const Consumer>(ConsumerSetup, JobContext&);
OpenConsumer open_contours, open_cost_paths, open_polygons, open_sample, open_streams,
    open_tabulate, open_watersheds, open_zonal;

std::unique_ptr<const Consumer> open_consumer(ConsumerSetup setup, JobContext& context) {
  static const std::map<std::string_view, OpenConsumer*> all{
      {"contours", open_contours},     {"cost_paths", open_cost_paths},
      {"polygons", open_polygons},     {"sample", open_sample},
      {"streams", open_streams},       {"tabulate", open_tabulate},
      {"watersheds", open_watersheds}, {"zonal", open_zonal}};
  OpenConsumer* const open = all.at(setup.kernel().file->info.name);
  return open(std::move(setup), context);
}

Features& Consumer::open_features(const std::string& parameter) {
  features_ = std::make_unique<Features>(setup.kernel().texts.at(parameter), setup.tables);
  return *features_;
}

// A database would refuse two attributes that differ only in case, as a table of text may have.
void Consumer::keep_attributes() {
  const TableLayout& own = features_->layout();
  layout_.shape_type = own.shape_type;
  layout_.crs = own.crs.wkt.empty() ? setup.grid.crs : own.crs;
  layout_.columns = own.columns;
  group_column_ = own.columns.size();
  std::set<std::string> taken;
  for (ColumnDefinition& column : layout_.columns) {
    while (!taken.insert(lower_case(column.name)).second) column.name += "_";
  }
}

void Consumer::keep_attributes_with(ShapeType shapes) {
  keep_attributes();
  layout_ = {layout_.columns, shapes, setup.grid.crs, true};
}

std::string Consumer::free_name(std::string name) const {
  const auto is_it = [&](const ColumnDefinition& column) {
    return lower_case(column.name) == lower_case(name);
  };
  while (std::ranges::any_of(layout_.columns, is_it))
    name.insert(0, setup.kernel().file->info.name + "_");
  return name;
}

void Consumer::add_column(std::string name, ColumnType type) {
  layout_.columns.push_back({free_name(std::move(name)), type});
}

TableLayout Consumer::layout_with_groups() const {
  TableLayout layout = layout_;
  layout.columns.insert(layout.columns.begin() + static_cast<std::ptrdiff_t>(group_column_),
                        {free_name("date"), ColumnType::text});
  return layout;
}

std::string Consumer::column_for(std::size_t plane, const std::string& name) const {
  const std::vector<std::string>& values = setup.taken().names;
  return values.size() > 1 ? values[plane] + "_" + name : name;
}

void Consumer::add_layer_columns() {
  if (setup.output.layers == 1) return;
  add_column("layer", ColumnType::integer);
  for (std::size_t layer = 0; layer < setup.output.layers; ++layer)
    has_dates_ = has_dates_ || setup.value(0, layer).date;
  // Text, since a model's calendar may have a 30 February.
  if (has_dates_) add_column("date", ColumnType::text);
}

void Consumer::add_layer_fields(std::size_t layer, std::vector<FieldValue>& fields) const {
  if (setup.output.layers == 1) return;
  fields.emplace_back(static_cast<std::int64_t>(layer + 1));
  const std::optional<Date>& date = setup.value(0, layer).date;
  if (has_dates_) fields.push_back(date ? FieldValue(date->text()) : FieldValue());
}

void Consumer::add_value_columns(std::size_t plane, ColumnType type) {
  add_column(column_for(plane, "value"), type);
  for (std::size_t layer = 0; layer < setup.output.layers; ++layer) {
    if (!setup.value(plane, layer).legend.names.empty()) labelled_planes_.insert(plane);
  }
  if (labelled_planes_.contains(plane)) add_column(column_for(plane, "label"), ColumnType::text);
}

void Consumer::add_value_fields(std::size_t plane, std::size_t layer, double value, ColumnType type,
                                std::vector<FieldValue>& fields) const {
  fields.push_back(number_field(value, type));
  if (!labelled_planes_.contains(plane)) return;
  const std::vector<std::string>& names = setup.value(plane, layer).legend.names;
  const bool is_listed =
      value >= 0 && value < static_cast<double>(names.size()) && value == std::floor(value);
  const std::string label = is_listed ? names[static_cast<std::size_t>(value)] : "";
  fields.push_back(label.empty() ? FieldValue() : FieldValue(label));
}

void Consumer::refuse_several_values() const {
  if (setup.output.values.size() == 1) return;
  fail(ErrorKind::usage,
       "{} takes one band, and is given {}; choose one with `--band` or `--outputs`",
       setup.kernel().file->title(), setup.output.values.size());
}

ColumnType column_type_of(const Graph::Value& value) {
  const bool fits = value.measure.whole &&
                    std::max(-value.measure.whole->lowest, value.measure.whole->highest) <= 0x1p64;
  return fits ? ColumnType::integer : ColumnType::real;
}

double without_rounding_noise(double number) {
  return number == std::round(number) ? number + 0.0 : parse_number(fmt::format("{:.14g}", number));
}

FieldValue number_field(double number, ColumnType type) {
  if (std::isnan(number)) return {};
  if (type == ColumnType::integer && std::abs(number) < 0x1p63)
    return std::int64_t{std::llround(number)};
  return number;
}

}  // namespace rasterproc
