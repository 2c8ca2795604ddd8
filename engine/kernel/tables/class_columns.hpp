#pragma once

#include <optional>
#include <string>
#include <vector>

namespace rasterproc {

/// Which columns of a table of classes hold what. In rows of old,new both bounds are one column.
struct ClassColumns {
  std::size_t low = 0;
  std::size_t high = 1;
  std::size_t value = 2;
  std::size_t label = 3;  ///< It may lie beyond the last.
  std::size_t count = 3;  ///< How many a header names, or a row needs.

  [[nodiscard]] bool has_ranges() const { return low != high; }
};

/// The columns, if a header's names tell them.
std::optional<ClassColumns> class_columns_named(const std::vector<std::string>& names);

/// For Dialect::is_header.
bool names_class_columns(const std::vector<std::string>& names, bool may_be_sentence);

}  // namespace rasterproc
