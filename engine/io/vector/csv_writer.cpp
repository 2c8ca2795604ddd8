#include "io/vector/csv_writer.hpp"

#include <fmt/compile.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace rasterproc {
namespace {

std::string as_csv_text(std::string text) {
  const std::string_view bare = trimmed(text);
  if (bare.find_first_of("=+-@") == 0 && !is_number(bare)) text.insert(0, "'");
  // Some spreadsheets part cells at semicolons or tabs, and would find a formula after one.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  return '"' + replaced(std::move(text), "\"", "\"\"") + '"';
}

/// Writes the engine's own lines and polygons as well-known text, with digits that read back
/// exactly. OGR keeps only 15, and takes ten times as long.
class WktWriter {
 public:
  explicit WktWriter(std::string& text) : text_(text) {}

  /// Adds the shape and a comma.
  void add(std::string_view wkb) {
    rest_ = wkb;
    const ShapeType type = take_type();
    const int depth = type == ShapeType::line ? 1 : type == ShapeType::polygon ? 2 : 3;
    text_ += depth == 1 ? "LINESTRING " : depth == 2 ? "POLYGON " : "MULTIPOLYGON ";
    add_list(depth);
  }

 private:
  template <typename Number>
  Number take() {
    Number number;
    std::memcpy(&number, rest_.data(), sizeof number);
    rest_.remove_prefix(sizeof number);
    return number;
  }

  ShapeType take_type() {
    take<char>();  // the order of bytes, which is the host's
    return static_cast<ShapeType>(take<std::uint32_t>());
  }

  void add_list(int depth) {
    text_ += '(';
    for (auto count = take<std::uint32_t>(); count > 0; --count) {
      if (depth == 3) take_type();
      if (depth > 1) {
        add_list(depth - 1);
      } else {
        add_coordinate(' ');
        add_coordinate(',');
      }
    }
    text_.back() = ')';
    text_ += ',';
  }

  void add_coordinate(char after) {
    std::array<char, 32> digits{};
    text_.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), take<double>()));
    text_ += after;
  }

  std::string_view rest_;
  std::string& text_;
};

class CsvWriter final : public TableWriter {
 public:
  CsvWriter(const Location& file, std::string name, TableLayout layout)
      : name_(std::move(name)), layout_(std::move(layout)) {
    if (!file.empty()) writing([&] { file_.emplace(file); });
    for (const ColumnDefinition& column : layout_.columns) text_ += as_csv_text(column.name) + ',';
    if (layout_.is_of_shapes) text_ += "WKT,";
    end_row();
  }

  [[nodiscard]] bool takes_shapes() const override { return layout_.is_of_shapes; }

  void write(std::span<const TableRow> rows) override {
    for (const TableRow& row : rows) {
      auto column = layout_.columns.begin();
      for (const FieldValue& field : row.fields) {
        const auto* text = std::get_if<std::string>(&field);
        const auto* truth = std::get_if<std::int64_t>(&field);
        if (column++->type == ColumnType::boolean && truth != nullptr) {
          text_ += *truth != 0 ? "true" : "false";
        } else {
          text_ += text != nullptr ? as_csv_text(*text) : number_text(field);
        }
        text_ += ',';
      }
      if (layout_.is_of_shapes && row.shape.empty()) {
        text_ += ',';
      } else if (layout_.is_of_shapes) {
        text_ += '"';
        WktWriter(text_).add(row.shape);
        text_.insert(text_.size() - 1, 1, '"');
      }
      end_row();
    }
    flush();
  }

  void close() override {
    flush();
    if (file_) writing([&] { file_->close(); });
  }

 private:
  void writing(const std::function<void()>& action) const {
    with_error_prefix(ErrorKind::output, "cannot write " + name_, action);
  }

  void end_row() {
    // Readers pass over an empty line.
    if (text_.ends_with("\n,") || text_ == ",") text_.insert(text_.size() - 1, "\"\"");
    text_.back() = '\n';
  }

  void flush() {
    writing([&] {
      if (file_) return file_->write(written_, std::as_bytes(std::span(text_)));
      if (std::fwrite(text_.data(), 1, text_.size(), stdout) != text_.size() ||
          std::fflush(stdout) != 0)
        os::throw_if({errno, std::generic_category()});
    });
    written_ += text_.size();
    text_.clear();
  }

  std::string name_;
  TableLayout layout_;
  std::optional<os::File> file_;
  std::uint64_t written_ = 0;
  std::string text_;
};

}  // namespace

std::unique_ptr<TableWriter> csv_writer(const Location& file, std::string name,
                                        TableLayout layout) {
  return std::make_unique<CsvWriter>(file, std::move(name), std::move(layout));
}

std::string number_text(const FieldValue& field) {
  if (const auto* whole = std::get_if<std::int64_t>(&field)) return fmt::to_string(*whole);
  const auto* real = std::get_if<double>(&field);
  return real != nullptr && std::isfinite(*real) ? fmt::to_string(*real) : "";
}

}  // namespace rasterproc
