#pragma once

#include <string>
#include <vector>

#include "rasterproc/geometry.hpp"

namespace rasterproc {

struct Matrix {
  Size size;
  std::vector<double> values;  ///< Row by row.
};

/// From text such as "1 2 1; 2 4 2; 1 2 1", or from the file that the text names. Rows end at a
/// semicolon or with the line, values stand between blanks or commas and may be fractions, and "#"
/// begins a comment. A mistake is a usage error that leaves it to the caller to name the parameter.
Matrix read_matrix(const std::string& text);

}  // namespace rasterproc
