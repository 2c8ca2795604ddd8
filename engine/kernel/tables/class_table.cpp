#include "kernel/tables/class_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "core/numerals.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "kernel/tables/class_columns.hpp"

namespace rasterproc {
namespace {

/// Without a header, the first row tells rows of old,new from those of low,high,value.
ClassColumns columns_told_by(const SheetRow& first) {
  if (first.is_header) {
    if (const auto named = class_columns_named(first.cells)) return *named;
  }
  if (first.cells.size() > 2 && is_value(first.cells[2])) return {};
  return {.low = 0, .high = 0, .value = 1, .label = 2, .count = 2};
}

/// A label in the last column goes on to the row's end.
std::string label_in(const SheetRow& row, const ClassColumns& columns) {
  if (columns.label >= row.cells.size()) return {};
  if (columns.label + 1 < columns.count) return row.cells[columns.label];
  return join({row.cells.begin() + static_cast<std::ptrdiff_t>(columns.label), row.cells.end()},
              " ");
}

void add_class(const SheetRow& row, const ClassColumns& columns, ClassTable& table) {
  const bool is_short = row.cells.size() <= std::max({columns.low, columns.high, columns.value});
  const bool has_third_number = !columns.has_ranges() && columns.label < row.cells.size() &&
                                is_value(row.cells[columns.label]);
  if (is_short || has_third_number) {
    fail(ErrorKind::usage, "a row has {} and perhaps a label, as the table's first does",
         columns.has_ranges() ? "a low bound, a high bound, a value" : "an old value, a new one");
  }
  const double low = row.number(columns.low);
  const double high = row.number(columns.high);
  const double value = row.number(columns.value);
  if (!(low <= high)) {
    fail(ErrorKind::usage,
         "no cell is at least {} and less than {}; the columns are low, high and value, unless a "
         "header gives them those names in another order",
         low, high);
  }
  table.rows.values.insert(table.rows.values.end(), {low, high, value});
  ++table.rows.size.height;
  const std::string label = label_in(row, columns);
  if (!label.empty() && holds(PixelType::uint16, value))
    table.labels.try_emplace(static_cast<int>(value), label);
}

}  // namespace

std::optional<PixelType> ClassTable::integer_type(double others) const {
  std::vector<double> classes{others};
  for (std::size_t i = 2; i < rows.values.size(); i += 3) classes.push_back(rows.values[i]);
  for (const PixelType type : {PixelType::int16, PixelType::int32}) {
    const auto is_held = [type](double value) {
      return std::isnan(value) || holds(type, std::abs(value));
    };
    if (std::ranges::all_of(classes, is_held)) return type;
  }
  return std::nullopt;
}

bool has_every_number(const std::vector<double>& rows) {
  std::multimap<double, double> ranges;
  for (std::size_t i = 0; i < rows.size(); i += 3) ranges.emplace(rows[i], rows[i + 1]);
  double reached = -std::numeric_limits<double>::infinity();
  for (const auto& [low, high] : ranges) {
    if (low <= reached) reached = std::max(reached, high);
  }
  return reached == std::numeric_limits<double>::infinity();
}

ClassTable read_class_table(const std::string& text, const TableFiles& files) {
  ClassTable table;
  read_table_text(text, files, [&](const std::string& contents) {
    const std::vector<SheetRow> rows =
        read_sheet(files.contains(text) ? contents : with_rows_on_lines(contents),
                   {.is_header = names_class_columns});
    const ClassColumns columns = columns_told_by(rows[0]);
    for_each_row(rows, [&](const SheetRow& row) {
      if (!row.is_header) add_class(row, columns, table);
    });
  });
  return table;
}

}  // namespace rasterproc
