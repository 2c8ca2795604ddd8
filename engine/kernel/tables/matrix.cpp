#include "kernel/tables/matrix.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

/// A spreadsheet's error value, such as #N/A, is kept, to be refused as a number.
std::string without_comments(std::string_view text) {
  std::string kept;
  for (const std::string_view line : split_lines(text)) {
    kept += fmt::format("{}\n", spreadsheet_error_in(line) ? line : line.substr(0, line.find('#')));
  }
  return kept;
}

/// "0,5 1 0,5" must not pass for five values, so commas must separate all values, spaced alike.
void check_commas(const SheetRow& row) {
  if (row.is_delimited || row.text.find('"') != std::string::npos) return;
  std::vector<std::string> words = split(replaced(row.text, "\t", " "), ' ');
  std::erase(words, "");
  const auto commas =
      static_cast<std::size_t>(std::count(row.text.begin(), row.text.end() - 1, ','));
  if (commas > 0 &&
      (commas + 1 < row.cells.size() || (words.size() > 1 && words.size() < row.cells.size()))) {
    fail(ErrorKind::usage,
         "the commas in '{}' do not simply part its values; write decimals with a point", row.text);
  }
}

Matrix parse_matrix(const std::string& text, bool is_file) {
  const std::string values = without_comments(text);
  const bool has_semicolons = values.find(';') != std::string::npos;
  Matrix matrix;
  for (const SheetRow& row : read_sheet(with_rows_on_lines(values))) {
    check_commas(row);
    for (std::size_t cell = 0; cell < row.cells.size(); ++cell) {
      if (std::isfinite(matrix.values.emplace_back(row.number(cell)))) continue;
      fail(ErrorKind::usage, "'{}' is not a finite number", row.cells[cell]);
    }
    if (matrix.size.height++ == 0) matrix.size.width = std::ssize(row.cells);
    if (std::ssize(row.cells) == matrix.size.width) continue;
    const bool may_be_csv =
        has_semicolons && !row.is_delimited && values.find(',') != std::string::npos;
    fail(ErrorKind::usage, "row {} has {}, and the first has {}{}", matrix.size.height,
         counted(row.cells.size(), "value"), matrix.size.width,
         may_be_csv ? "; a semicolon ends a row, and decimals take a point" : "");
  }
  const auto lines = std::ranges::count_if(
      split_lines(values), [](std::string_view line) { return !trimmed(line).empty(); });
  if (matrix.size.width == 1 && is_file && lines < matrix.size.height)
    fail(ErrorKind::usage,
         "in a single line a semicolon ends a row; part the values of a row with blanks");
  return matrix;
}

}  // namespace

Matrix read_matrix(const std::string& text, const TableFiles& files) {
  Matrix matrix;
  read_table_text(text, files, [&](const std::string& contents) {
    matrix = parse_matrix(contents, files.contains(text));
  });
  return matrix;
}

Interval read_interval(const std::string& text) {
  const std::vector<std::string> ends = split(text, ',');
  if (ends.size() != 2)
    fail(ErrorKind::usage, "'{}' is not LOW,HIGH, with a point for decimals", text);
  const Interval interval{parse_number(ends[0]), parse_number(ends[1])};
  if (!std::isfinite(interval.high - interval.low) || interval.low == interval.high)
    fail(ErrorKind::usage, "'{}' is not two different, finite numbers", text);
  return interval;
}

}  // namespace rasterproc
