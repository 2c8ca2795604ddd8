#include "kernel/tables/sheet.hpp"

#include <algorithm>
#include <span>

#include "core/fail.hpp"
#include "core/numerals.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "kernel/source/source_text.hpp"

namespace rasterproc {
namespace {

using CellTexts = std::vector<std::string>;

/// Takes the cell at the start of `rest`.
std::string take_cell(std::string_view& rest, std::string_view separators, bool ends_at_blank) {
  std::string cell;
  bool is_quoted = false;
  for (; !rest.empty(); rest.remove_prefix(1)) {
    const char c = rest[0];
    if (is_quoted && rest.starts_with("\"\"")) {
      cell += '"';
      rest.remove_prefix(1);
    } else if (c == '"' && (is_quoted || cell.empty())) {
      is_quoted = !is_quoted;
    } else if (!is_quoted && (separators.find(c) != std::string_view::npos ||
                              (ends_at_blank && is_space(c) && !cell.empty()))) {
      break;
    } else if (!cell.empty() || !is_space(c)) {
      cell += c;
    }
  }
  return std::string(trimmed(cell));
}

CellTexts cells_between(std::string_view line, std::string_view separators, bool and_blanks) {
  CellTexts cells;
  while (!line.empty()) {
    cells.push_back(take_cell(line, separators, and_blanks));
    if (and_blanks) line = trimmed(line);
    if (!line.empty() && separators.find(line[0]) != std::string_view::npos) line.remove_prefix(1);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

auto first_three(const CellTexts& cells) {
  return std::span(cells).first(std::min<std::size_t>(cells.size(), 3));
}

/// Whether one separator has split a line into cells that need no more splitting.
bool is_fully_split(const CellTexts& cells) {
  return cells.size() > 1 && std::ranges::none_of(first_three(cells), [](const std::string& cell) {
           const bool is_one_value = is_value(cell) && std::ranges::count(cell, ',') < 2;
           return !is_one_value && cell.find_first_of(" ,") != std::string::npos;
         });
}

/// The separator with which a line is a header. Empty if it is none.
std::string_view separator_of_header(std::string_view line, Dialect dialect) {
  if (dialect.is_header == nullptr) return {};
  for (const std::string_view separator : {";", "\t", ",", " "}) {
    const bool is_blank = separator == " ";
    const CellTexts cells = cells_between(line, is_blank ? "" : separator, is_blank);
    if (std::ranges::none_of(cells, is_value) && dialect.is_header(cells, is_blank))
      return separator;
  }
  return {};
}

/// Below a header only its `own` separator parts the cells, so that labels may have blanks.
SheetRow row_of(std::string_view line, std::string_view more_separators, std::string_view own) {
  if (!own.empty() && own != " ") {
    if (CellTexts cells = cells_between(line, own, false); cells.size() > 1)
      return {.text = std::string(line), .cells = std::move(cells), .is_delimited = own != ","};
  }
  for (const char* separator : {";", "\t"}) {
    if (CellTexts cells = cells_between(line, separator, false); is_fully_split(cells))
      return {.text = std::string(line), .cells = std::move(cells), .is_delimited = true};
  }
  return {.text = std::string(trimmed(line)),
          .cells = cells_between(line, fmt::format(",;{}", more_separators), true)};
}

bool is_title(const CellTexts& cells, Dialect dialect) {
  if (is_value(cells[0]) && (cells.size() < 3 || dialect.has_words)) return false;
  return std::ranges::count_if(first_three(cells), is_value) < 2;
}

/// Refuses a row such as "0,5 1 2", which has either a decimal comma or four cells.
void check_for_decimal_comma(const SheetRow& row) {
  std::vector<std::string> words = split(replaced(row.text, "\t", " "), ' ');
  std::erase(words, "");
  const auto is_one_value = [](const std::string& word) {
    return is_value(word) && std::ranges::count(word, ',') < 2 && !word.ends_with(',') &&
           !word.starts_with(',');
  };
  words.erase(std::ranges::find_if_not(words, is_one_value), words.end());
  const auto doubtful = std::ranges::find_if(
      words, [](const std::string& word) { return word.find(',') != std::string::npos; });
  if (row.is_delimited || words.size() < 2 || doubtful == words.end()) return;
  fail(ErrorKind::usage, "'{}' may be one value or two; write decimals with a point", *doubtful);
}

void make_numbers_plain(std::vector<SheetRow>& rows) {
  DecimalMarks marks;
  for (const SheetRow& row : rows) {
    for (const std::string& cell : row.cells) marks.look_at(cell);
  }
  for (SheetRow& row : rows) {
    with_error_prefix(ErrorKind::usage, fmt::format("line {}", row.line), [&] {
      for (std::string& cell : row.cells) cell = marks.plain(cell, !row.is_delimited);
    });
  }
}

}  // namespace

std::optional<std::string_view> spreadsheet_error_in(std::string_view line) {
  for (const char* error : {"#DIV/0", "#N/A", "#NAME", "#NUM", "#REF", "#VALUE"}) {
    if (line.find(error) != std::string_view::npos) return error;
  }
  return std::nullopt;
}

double SheetRow::number(std::size_t cell) const {
  const std::string& written = cells.at(cell);
  if (written.empty()) fail(ErrorKind::usage, "a cell is empty; write a number");
  if (!is_value(written)) return parse_number(written);
  const std::size_t slash = written.find('/');
  const double value = parse_number(written.substr(0, slash));
  return slash == std::string::npos ? value : value / parse_number(written.substr(slash + 1));
}

std::vector<SheetRow> read_sheet(std::string_view text, Dialect dialect) {
  std::vector<SheetRow> rows;
  std::string_view separator;
  std::size_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (const auto error = spreadsheet_error_in(line))
      fail(ErrorKind::usage, "line {}: '{}' is not a number", number, *error);
    if (trimmed(line).starts_with('#')) continue;
    if (rows.empty()) separator = separator_of_header(line, dialect);
    SheetRow row = row_of(line, dialect.more_separators, separator);
    row.is_header = rows.empty() && !separator.empty();
    row.line = number;
    if (!row.cells.empty() && (!rows.empty() || row.is_header || !is_title(row.cells, dialect)))
      rows.push_back(std::move(row));
  }
  if (rows.empty() || rows.back().is_header) fail(ErrorKind::usage, "there are no values");
  make_numbers_plain(rows);
  return rows;
}

void for_each_row(const std::vector<SheetRow>& rows,
                  const std::function<void(const SheetRow&)>& read) {
  for (const SheetRow& row : rows) {
    with_error_prefix(ErrorKind::usage, fmt::format("line {}", row.line), [&] {
      check_for_decimal_comma(row);
      read(row);
    });
  }
}

void read_table_text(const std::string& text, const TableFiles& files,
                     const std::function<void(const std::string&)>& read) {
  if (files.contains(text))
    return with_error_prefix(ErrorKind::usage, text, [&] { read(files.at(text)); });
  if (text.find_first_of(" ,;\n") == std::string::npos &&
      std::ranges::count_if(text, is_letter) > 1)
    fail(ErrorKind::usage, "there is no file {}", text);
  read(normalized(text, "the text"));
}

std::string with_rows_on_lines(std::string text) {
  const std::vector<std::string_view> lines = split_lines(text);
  const auto parts_cells = [](std::string_view line) {
    return is_fully_split(cells_between(line, ";", false));
  };
  if (std::ranges::count_if(lines, parts_cells) > 1) return text;
  std::ranges::replace(text, ';', '\n');
  return text;
}

}  // namespace rasterproc
