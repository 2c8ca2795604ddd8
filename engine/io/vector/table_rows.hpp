// Rows of attributes and shapes, on their way from a file or to one.
#pragma once

#include <optional>
#include <span>

#include "raster/grid.hpp"
#include "rasterproc/feature_table.hpp"

namespace rasterproc {

struct ColumnDefinition {
  /// How GDAL has described a column of a file, so that a copy of it is the same.
  struct Native {
    int type;
    int subtype;
    int width;
    int precision;
  };

  std::string name;
  ColumnType type = ColumnType::real;
  std::optional<Native> native{};
};

/// The codes of well-known binary, and GDAL's.
enum class ShapeType { any = 0, point = 1, line = 2, polygon = 3, multipolygon = 6, none = 100 };

struct TableLayout {
  std::vector<ColumnDefinition> columns{};
  ShapeType shape_type = ShapeType::none;  ///< It may be any other of GDAL's codes too.
  Crs crs{};
  /// Whether the shapes are the result, so that a format without shapes holds them as text.
  bool is_of_shapes = false;
};

struct TableRow {
  std::vector<FieldValue> fields;  ///< One for each column.
  std::string shape;               ///< Well-known binary, or empty.
};

/// Where a table goes. It may be called on any thread, but on one at a time.
class TableWriter {
 public:
  virtual ~TableWriter() = default;

  /// Whether it has any use for the rows' shapes.
  [[nodiscard]] virtual bool takes_shapes() const = 0;
  virtual void write(std::span<const TableRow> rows) = 0;
  /// Throws if the table is not whole.
  virtual void close() = 0;
};

}  // namespace rasterproc
