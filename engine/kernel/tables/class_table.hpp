#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string>

#include "kernel/tables/matrix.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

/// The value of a `classes` parameter: the class of each of some ranges of a cell's value.
struct ClassTable {
  Matrix rows{{3, 0}, {}};              ///< The low bound, the high bound and the class.
  std::map<int, std::string> labels{};  ///< By class, for those that GDAL can name.

  /// Int16 or Int32, if that holds every class and `others` besides its lowest value, which is the
  /// nodata value.
  [[nodiscard]] std::optional<PixelType> integer_type(double others = NAN) const;
};

/// Whether each number lies in one of the ranges of ClassTable::rows.
bool has_every_number(const std::vector<double>& rows);

/// Reads rows of "low,high,value" or "old,new" and perhaps a label, from a file or from between
/// semicolons. A header may name the columns in another order. An old value is both bounds.
ClassTable read_class_table(const std::string& text, const TableFiles& files = {});

}  // namespace rasterproc
