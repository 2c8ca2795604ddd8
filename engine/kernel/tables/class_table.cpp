#include "kernel/tables/class_table.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

void add_class(const SheetRow& row, ClassTable& table) {
  if (row.cells.size() < 3)
    fail(ErrorKind::usage, "a row has a low bound, a high bound, a value and perhaps a label");
  const double low = row.number(0);
  const double high = row.number(1);
  const double value = row.number(2);
  if (!(low < high)) {
    fail(ErrorKind::usage,
         "no cell is at least {} and less than {}; the columns are low, high and value", low, high);
  }
  table.rows.values.insert(table.rows.values.end(), {low, high, value});
  ++table.rows.size.height;
  const std::string label = join({row.cells.begin() + 3, row.cells.end()}, " ");
  if (!label.empty() && holds(PixelType::uint16, value))
    table.labels.try_emplace(static_cast<int>(value), label);
}

}  // namespace

std::optional<PixelType> ClassTable::integer_type() const {
  for (const PixelType type : {PixelType::int16, PixelType::int32}) {
    bool holds_all = true;
    for (std::size_t i = 2; i < rows.values.size(); i += 3) {
      const double value = rows.values[i];
      holds_all = holds_all && (std::isnan(value) || holds(type, std::abs(value)));
    }
    if (holds_all) return type;
  }
  return std::nullopt;
}

ClassTable read_class_table(const std::string& text, const TableFiles& files) {
  ClassTable table;
  read_table_text(text, files, [&](const std::string& contents) {
    for_each_row(read_sheet(files.contains(text) ? contents : with_rows_on_lines(contents)),
                 [&](const SheetRow& row) { add_class(row, table); });
  });
  return table;
}

}  // namespace rasterproc
