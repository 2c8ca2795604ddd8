// A table in memory, whose rows may have shapes: what a job takes as features, or gives as a
// result.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rasterproc/export.h"

namespace rasterproc {

/// A boolean is held as 0 or 1, and a date or a time as text in ISO 8601.
enum class ColumnType { integer, real, text, boolean, date, time, date_time };

/// The first alternative is a missing value.
using FieldValue = std::variant<std::monostate, std::int64_t, double, std::string>;

struct TableColumn {
  std::string name;
  ColumnType type = ColumnType::real;
  std::vector<FieldValue> values{};  ///< One for each row.
};

struct FeatureTable {
  std::vector<TableColumn> columns{};
  /// For each row its well-known binary (WKB), which is empty if it has no shape. None for a table
  /// without shapes. A result's curves are made of straight lines.
  std::vector<std::string> shapes{};
  /// Of the shapes: WKT, a PROJ string or a code such as "EPSG:4326". If empty, it is the job's.
  std::string crs{};

  [[nodiscard]] std::size_t rows() const {
    return columns.empty() ? shapes.size() : columns[0].values.size();
  }
};

/// Tables by the names that stand for them wherever a job takes a file of features.
using NamedFeatures = std::map<std::string, std::shared_ptr<const FeatureTable>>;

/// These convert one shape, and throw if it is none.
RASTERPROC_API std::string wkb_from_geojson(const std::string& geometry);
RASTERPROC_API std::string geojson_from_wkb(std::string_view wkb);

}  // namespace rasterproc
