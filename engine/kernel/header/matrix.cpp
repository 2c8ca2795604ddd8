#include "kernel/header/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iterator>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "kernel/source/source_text.hpp"

namespace rasterproc {
namespace {

std::vector<std::string_view> split_fields(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> fields;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const std::string_view field = trimmed(text.substr(0, end)); !field.empty())
      fields.push_back(field);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return fields;
}

double read_fraction(std::string_view text) {
  const std::size_t slash = text.find('/');
  double value = parse_number(text.substr(0, slash));
  if (slash != std::string_view::npos) value /= parse_number(text.substr(slash + 1));
  if (!std::isfinite(value)) fail(ErrorKind::usage, "'{}' is not a finite number", text);
  return value;
}

std::vector<std::string_view> values_in(std::string_view row) {
  std::vector<std::string_view> values = split_fields(row, ", \t");
  // "0,5 1 0,5" must not pass for five values, so commas must separate all values, spaced alike.
  const std::size_t words = split_fields(row, " \t").size();
  const auto commas =
      static_cast<std::size_t>(std::ranges::count(row.substr(0, row.size() - 1), ','));
  if (commas > 0 && (commas + 1 != values.size() || (words > 1 && words < values.size()))) {
    fail(ErrorKind::usage,
         "the commas in '{}' do not simply part its values; write decimals with a point", row);
  }
  return values;
}

/// Refuses the empty cells and error values of a pasted spreadsheet, which would be misread.
void check_cells(std::string_view line) {
  const bool has_only_tabs =
      line.find_first_of(" ,") == std::string_view::npos && !trimmed(line).empty();
  if (has_only_tabs && (line.starts_with('\t') || line.ends_with('\t') ||
                        line.find("\t\t") != std::string_view::npos)) {
    fail(ErrorKind::usage, "a cell is empty; write 0");
  }
  for (const char* error : {"#DIV/0", "#N/A", "#NAME", "#NUM", "#REF", "#VALUE"}) {
    if (line.find(error) != std::string_view::npos)
      fail(ErrorKind::usage, "'{}' is not a number", error);
  }
}

Matrix parse_matrix(std::string_view text, bool is_file) {
  Matrix matrix;
  std::int64_t lines = 0;
  for (const std::string_view line : split_lines(text)) {
    check_cells(line);
    const std::vector<std::string_view> rows = split_fields(line.substr(0, line.find('#')), ";");
    lines += rows.empty() ? 0 : 1;
    for (const std::string_view row : rows) {
      const std::vector<std::string_view> values = values_in(row);
      if (matrix.size.height++ == 0) matrix.size.width = std::ssize(values);
      if (std::ssize(values) != matrix.size.width) {
        const bool may_be_csv = rows.size() > 1 && line.find(',') != std::string_view::npos;
        fail(ErrorKind::usage, "row {} has {}, and the first has {}{}", matrix.size.height,
             counted(values.size(), "value"), matrix.size.width,
             may_be_csv ? "; a semicolon ends a row, and decimals take a point" : "");
      }
      std::ranges::transform(values, std::back_inserter(matrix.values), read_fraction);
    }
  }
  if (matrix.values.empty()) fail(ErrorKind::usage, "there are no values");
  if (matrix.size.width == 1 && (is_file || lines > 1) && lines < matrix.size.height) {
    fail(ErrorKind::usage, "a semicolon ends a row; part the values of a row with blanks");
  }
  return matrix;
}

}  // namespace

Matrix read_matrix(const std::string& text) {
  if (std::error_code unknown; std::filesystem::exists(text, unknown)) {
    const std::string contents = normalized(read_kernel_text(text), text);
    return with_error_prefix(ErrorKind::usage, text, [&] { return parse_matrix(contents, true); });
  }
  if (text.find_first_of(" ,;\n") == std::string::npos &&
      std::ranges::count_if(text, is_letter) > 1) {
    fail(ErrorKind::usage, "there is no file {}", text);
  }
  return parse_matrix(normalized(text, "the text"), false);
}

}  // namespace rasterproc
