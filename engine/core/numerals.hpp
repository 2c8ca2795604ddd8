// Numbers as tables hold them, with a point or a comma for decimals, and the other for thousands.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rasterproc {

/// Whether a cell is a number, a fraction, a percentage or gdaldem's "nv", with either mark.
bool is_value(std::string_view cell);

/// Learns a table's decimal mark from the cells that can be read in only one way, such as "2,5".
class DecimalMarks {
 public:
  void look_at(const std::string& cell);

  /// A value with a point for decimals and no mark for thousands; any other cell as it is. Throws a
  /// usage error if the table leaves a cell such as "1,500" in doubt. Where nothing else tells, its
  /// mark is decimal, unless that is a comma and `commas_separate` the row's cells.
  [[nodiscard]] std::string plain(const std::string& cell, bool commas_separate) const;

 private:
  struct Marks {
    bool point = false;
    bool comma = false;
  };

  Marks certain_;   ///< The marks that some cell has for decimals.
  Marks doubtful_;  ///< The marks that some cell may have for decimals or for thousands.
};

}  // namespace rasterproc
