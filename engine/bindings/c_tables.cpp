// The C API's tables in memory.

#include <algorithm>
#include <cmath>

#include "bindings/c_calls.hpp"

namespace rasterproc::c {
namespace {

rasterproc_status set_field(rasterproc_table* table, const char* name, ColumnType type,
                            const auto& value) {
  return guarded([&] {
    FeatureTable& rows = *given(table, "table")->rows;
    if (rows.rows() == 0) refuse_call("there is no row for this to apply to");
    auto column = std::ranges::find(rows.columns, given(name, "column"), &TableColumn::name);
    if (column == rows.columns.end())
      column = rows.columns.insert(column, {name, type, std::vector<FieldValue>(rows.rows())});
    if (column->type != type)
      refuse_call("the column '" + column->name + "' holds another type of value");
    column->values.back() = value();
  });
}

/// The item at a place that is counted from 0, or null.
const auto* item_at(const auto& items, std::int64_t place) {
  return place >= 0 && place < std::ssize(items) ? &items[static_cast<std::size_t>(place)]
                                                 : nullptr;
}

const TableColumn* column_at(const rasterproc_table* table, int column) {
  return table != nullptr ? item_at(table->rows->columns, column) : nullptr;
}

template <typename Held>
const Held* field_at(const rasterproc_table* table, std::int64_t row, int column) {
  const TableColumn* found = column_at(table, column);
  return found != nullptr ? std::get_if<Held>(item_at(found->values, row)) : nullptr;
}

}  // namespace
}  // namespace rasterproc::c

using namespace rasterproc::c;
using rasterproc::ColumnType;
using rasterproc::FeatureTable;
using rasterproc::FieldValue;

rasterproc_status rasterproc_table_new(const char* crs, rasterproc_table** table) {
  return create(table,
                [&] { return std::make_shared<FeatureTable>(FeatureTable{.crs = or_empty(crs)}); });
}

void rasterproc_table_free(rasterproc_table* table) { delete table; }

rasterproc_status rasterproc_table_add_row(rasterproc_table* table, const void* wkb,
                                           int64_t bytes) {
  return guarded([&] {
    FeatureTable& rows = *given(table, "table")->rows;
    if (bytes < 0) refuse_call("a shape cannot have fewer than 0 bytes");
    const std::string shape = wkb == nullptr ? std::string()
                                             : std::string(static_cast<const char*>(wkb),
                                                           static_cast<std::size_t>(bytes));
    rows.shapes.resize(rows.rows());
    rows.shapes.push_back(shape);
    for (auto& column : rows.columns) column.values.emplace_back();
  });
}

rasterproc_status rasterproc_table_set_integer(rasterproc_table* table, const char* column,
                                               int64_t value) {
  return set_field(table, column, ColumnType::integer, [&] { return value; });
}

rasterproc_status rasterproc_table_set_number(rasterproc_table* table, const char* column,
                                              double value) {
  return set_field(table, column, ColumnType::real,
                   [&] { return std::isnan(value) ? FieldValue() : value; });
}

rasterproc_status rasterproc_table_set_text(rasterproc_table* table, const char* column,
                                            const char* value) {
  return set_field(table, column, ColumnType::text,
                   [&] { return value == nullptr ? FieldValue() : std::string(value); });
}

int64_t rasterproc_table_rows(const rasterproc_table* table) {
  return table != nullptr ? static_cast<int64_t>(table->rows->rows()) : 0;
}

const char* rasterproc_table_column(const rasterproc_table* table, int column) {
  const auto* found = column_at(table, column);
  return found != nullptr ? found->name.c_str() : nullptr;
}

const char* rasterproc_table_crs(const rasterproc_table* table) {
  return table != nullptr ? table->rows->crs.c_str() : "";
}

const int64_t* rasterproc_table_integer(const rasterproc_table* table, int64_t row, int column) {
  return field_at<std::int64_t>(table, row, column);
}

double rasterproc_table_number(const rasterproc_table* table, int64_t row, int column) {
  if (const auto* whole = field_at<std::int64_t>(table, row, column))
    return static_cast<double>(*whole);
  const auto* number = field_at<double>(table, row, column);
  return number != nullptr ? *number : NAN;
}

const char* rasterproc_table_text(const rasterproc_table* table, int64_t row, int column) {
  const auto* text = field_at<std::string>(table, row, column);
  return text != nullptr ? text->c_str() : nullptr;
}

const void* rasterproc_table_shape(const rasterproc_table* table, int64_t row, int64_t* bytes) {
  const std::string* shape = table != nullptr ? item_at(table->rows->shapes, row) : nullptr;
  if (bytes != nullptr) *bytes = shape != nullptr ? std::ssize(*shape) : 0;
  return shape != nullptr && !shape->empty() ? shape->data() : nullptr;
}
