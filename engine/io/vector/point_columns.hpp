// Points that a table gives as two of its columns.
#pragma once

#include "io/vector/layer.hpp"

namespace rasterproc {

struct PointColumns {
  std::size_t x = 0;
  std::size_t y = 0;
  bool are_degrees = false;  ///< Of WGS 84. Otherwise they are in the job's CRS.
};

/// Finds them by their usual names, in any case and with any unit in brackets. Degrees come first,
/// since they leave no doubt about their CRS.
std::optional<PointColumns> find_point_columns(const std::vector<std::string>& names);

/// Gives each row of a layer without shapes its point. Throws if it has no such columns.
std::unique_ptr<Layer> with_points(std::unique_ptr<Layer> rows, const std::string& name);

[[noreturn]] void refuse_table_without_points(const std::string& name);

}  // namespace rasterproc
