#include "io/vector/text_table.hpp"

#include <algorithm>

#include "core/numerals.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "io/gdal/lookups.hpp"
#include "io/vector/csv_writer.hpp"
#include "io/vector/point_columns.hpp"

namespace rasterproc {
namespace {

/// Reads rows as RFC 4180 has them, with any separator.
class RowReader {
 public:
  RowReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Goes to the next row that is not empty, if there is one. Its last cell is not empty either.
  bool advance() {
    for (cells.clear(); cells.empty() && !rest_.empty();) {
      line = next_line_;
      while (read_cell()) {
      }
      while (!cells.empty() && cells.back().empty()) cells.pop_back();
      if (cells.size() == 1 && cells[0].starts_with('#')) cells.clear();
    }
    return !cells.empty();
  }

  std::vector<std::string> cells;
  std::int64_t line = 0;
  bool has_open_quote = false;

 private:
  /// Returns whether the row goes on.
  bool read_cell() {
    std::string& cell = cells.emplace_back();
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    for (bool is_first = true; rest_.starts_with('"'); is_first = false) {
      const std::size_t end = std::min(rest_.find('"', 1), rest_.size());
      has_open_quote = end == rest_.size();
      cell.append(is_first ? "" : "\"").append(rest_.substr(1, end - 1));
      rest_.remove_prefix(std::min(end + 1, rest_.size()));
    }
    next_line_ += std::ranges::count(cell, '\n');
    const auto end =
        std::ranges::find_if(rest_, [this](char c) { return c == separator_ || c == '\n'; });
    cell += trimmed({rest_.begin(), end});
    const bool goes_on = end != rest_.end() && *end == separator_;
    rest_ = {end == rest_.end() ? end : end + 1, rest_.end()};
    next_line_ += goes_on ? 0 : 1;
    return goes_on;
  }

  std::string_view rest_;
  char separator_;
  std::int64_t next_line_ = 1;
};

/// Whether a cell may be a number. "007", "+43" and "1E5" are codes, and 16 digits may be one too.
bool looks_like_a_number(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const bool is_long_integer = cell.size() > 15 && std::ranges::all_of(cell, is_digit);
  if (cell.find_first_of("eE") != std::string_view::npos &&
      cell.find_first_of(".,+-") == std::string_view::npos)
    return false;
  return !cell.empty() && is_digit(cell[0]) && is_digit(cell.back()) && !is_long_integer &&
         !(cell.size() > 1 && cell[0] == '0' && is_digit(cell[1])) &&
         cell.find_first_not_of("0123456789.,eE+-") == std::string_view::npos;
}

class TextLayer final : public Layer {
 public:
  /// `header` has just read the header of `text`.
  TextLayer(std::unique_ptr<const std::string> text, const RowReader& header, char separator,
            std::string name)
      : text_(std::move(text)), header_(header), separator_(separator), name_(std::move(name)) {
    noun = "line";
    for (const std::string& cell : header.cells) {
      const std::string unnamed = fmt::format("field_{}", layout.columns.size() + 1);
      layout.columns.push_back({cell.empty() ? unnamed : cell, ColumnType::integer});
    }
    // Only a table with commas among its digits leaves their meaning in doubt.
    for_each_cell([&](ColumnDefinition& column, const std::string& cell) {
      if (!looks_like_a_number(cell)) column.type = ColumnType::text;
      has_marks_ = has_marks_ || (column.type != ColumnType::text && !is_number(cell));
    });
    if (has_marks_)
      for_each_cell([&](ColumnDefinition&, const std::string& cell) { marks_.look_at(cell); });
    for_each_cell([&](ColumnDefinition& column, const std::string& cell) {
      const std::string number = plain(cell);
      if (number.find_first_not_of("-0123456789") != std::string::npos)
        column.type = ColumnType::real;
      if (!is_number(number)) column.type = ColumnType::text;
    });
  }

  void read(Wanted wanted, const std::function<void(Row&)>& visit) override {
    Row row;
    for (RowReader reader = header_; reader.advance(); visit(row)) {
      row.id = reader.line;
      row.fields.assign(layout.columns.size(), {});
      for (std::size_t i = 0; i < reader.cells.size(); ++i) {
        const std::string& cell = reader.cells[i];
        if (cell.empty()) continue;
        const ColumnType type = layout.columns[i].type;
        if (type == ColumnType::text || wanted.numbers_as_typed) {
          row.fields[i] = type == ColumnType::text ? cell : plain(cell);
        } else if (type == ColumnType::integer) {
          row.fields[i] = parse_integer(plain(cell));
        } else {
          row.fields[i] = parse_number(plain(cell));
        }
      }
    }
  }

 private:
  [[nodiscard]] std::string plain(const std::string& cell) const {
    if (!has_marks_) return cell;
    return with_error_prefix(ErrorKind::input, name_,
                             [&] { return marks_.plain(cell, separator_ == ','); });
  }

  /// Visits the cells that are not empty, of the columns that may still hold numbers.
  void for_each_cell(const auto& visit) {
    for (RowReader reader = header_; reader.advance();) {
      if (reader.has_open_quote)
        fail(ErrorKind::input, "{}, line {}: a quote is never closed", name_, reader.line);
      if (reader.cells.size() > layout.columns.size())
        fail(
            ErrorKind::input,
            "{}, line {}: there are {} cells under {} names; name each column, and put a cell that "
            "holds the separator in quotes",
            name_, reader.line, reader.cells.size(), layout.columns.size());
      for (std::size_t i = 0; i < reader.cells.size(); ++i) {
        if (!reader.cells[i].empty() && layout.columns[i].type != ColumnType::text)
          visit(layout.columns[i], reader.cells[i]);
      }
    }
  }

  std::unique_ptr<const std::string> text_;
  RowReader header_;
  char separator_;
  std::string name_;
  bool has_marks_ = false;
  DecimalMarks marks_;
};

}  // namespace

std::string read_text_table(const std::string& path) {
  const ReadSettings settings;
  const GdalMessages messages;
  GByte* bytes = nullptr;
  vsi_l_offset size = 0;
  const bool is_read =
      VSIIngestFile(nullptr, Location(path).as_virtual_file().c_str(), &bytes, &size, -1) != 0;
  const std::unique_ptr<GByte, decltype(&VSIFree)> owned(bytes, VSIFree);
  messages.check(is_read, ErrorKind::input, "read", path);
  return plain_text(as_utf8(without_utf16({reinterpret_cast<const char*>(bytes), size})), path,
                    ErrorKind::input);
}

std::string as_text_table(Layer& layer) {
  std::string text;
  const auto add = [&text](const std::vector<FieldValue>& fields) {
    for (const FieldValue& field : fields) {
      const auto* words = std::get_if<std::string>(&field);
      text += words != nullptr ? '"' + replaced(*words, "\"", "\"\"") + '"' : number_text(field);
      text += '\t';
    }
    text += '\n';
  };
  const std::vector<std::string> names = names_of(layer.layout.columns);
  add({names.begin(), names.end()});
  layer.read({.shapes = false}, [&](const Layer::Row& row) { add(row.fields); });
  return text;
}

std::unique_ptr<Layer> layer_of_text(std::string text, const std::string& name) {
  constexpr int most_rows_above = 100;
  auto kept = std::make_unique<const std::string>(std::move(text));
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    RowReader reader(*kept, separator);
    for (int row = 0; row <= most_rows_above && reader.advance(); ++row) {
      // A title may speak of x and y too, and then the header comes next.
      const std::optional<PointColumns> columns = find_point_columns(reader.cells);
      RowReader below = reader;
      if (!columns || (below.advance() && find_point_columns(below.cells))) continue;
      return std::make_unique<TextLayer>(std::move(kept), reader, separator, name);
    }
  }
  return nullptr;
}

}  // namespace rasterproc
