#pragma once

#include <string>
#include <vector>

#include "rasterproc/geometry.hpp"

namespace rasterproc {

/// The value of a `matrix` parameter, such as a convolution's weights.
struct Matrix {
  Size size;
  std::vector<double> values;  ///< Row by row.
};

/// Parses text such as "1 2 1; 2 4 2; 1 2 1", or the file that the text names. Rows end at a
/// semicolon or with the line, values stand between blanks or commas and may be fractions, and "#"
/// begins a comment. A mistake is a usage error, to which the caller adds the parameter's name.
Matrix read_matrix(const std::string& text);

}  // namespace rasterproc
