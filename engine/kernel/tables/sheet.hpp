// The one reader of the rows of weights, colour ramps and tables of classes.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rasterproc {

struct SheetRow {
  std::size_t line = 0;
  std::string text{};
  /// Without quotes, and without the empty cells at the row's end. Decimals have a point, and
  /// thousands no mark.
  std::vector<std::string> cells{};
  bool is_delimited = false;  ///< Whether semicolons or tabs part it, so that a comma is decimal.
  bool is_header = false;

  /// A cell's number, which may be a fraction. Throws a usage error if it is not one.
  [[nodiscard]] double number(std::size_t cell) const;
};

/// The syntax that one kind of table adds to what read_sheet() accepts.
struct Dialect {
  std::string_view more_separators{};
  bool has_words = false;  ///< Whether a row may be one value and then words, as a title may too.
  /// Whether those words name the columns. Such a header is kept as the first row. Words that only
  /// blanks part may as well be a sentence.
  bool (*is_header)(const std::vector<std::string>&, bool may_be_sentence) = nullptr;
};

/// Reads rows as people type them and as programs save them. Cells stand between semicolons or
/// tabs, or else between commas and blanks. Empty lines, lines that begin with
/// "#", and any titles above the first row of values are left out.
std::vector<SheetRow> read_sheet(std::string_view text, Dialect dialect = {});

/// An error value such as "#N/A", which must not pass for a comment.
std::optional<std::string_view> spreadsheet_error_in(std::string_view line);

/// Calls `read` for each row, and adds the row's line to any error.
void for_each_row(const std::vector<SheetRow>& rows,
                  const std::function<void(const SheetRow&)>& read);

/// The contents of the files that a job's parameters name, by those names.
using TableFiles = std::map<std::string, std::string>;

/// Calls `read` with the contents of the file that a parameter names, or else with the parameter's
/// own text. A mistake is a usage error, to which the caller adds the parameter's name.
void read_table_text(const std::string& text, const TableFiles& files,
                     const std::function<void(const std::string&)>& read);

/// Turns semicolons into line breaks where they end rows, as in "1 2; 3 4", and not cells.
std::string with_rows_on_lines(std::string text);

}  // namespace rasterproc
