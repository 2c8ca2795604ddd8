#pragma once

#include <string>
#include <vector>

#include "kernel/tables/sheet.hpp"
#include "rasterproc/geometry.hpp"

namespace rasterproc {

/// The numbers of a parameter that has several, such as a convolution's weights.
struct Matrix {
  Size size;
  std::vector<double> values;  ///< Row by row.
};

/// Parses text such as "1 2 1; 2 4 2; 1 2 1", or the file that the text names: see sheet.hpp. "#"
/// begins a comment anywhere.
Matrix read_matrix(const std::string& text, const TableFiles& files = {});

struct Interval {
  double low = 0;
  double high = 1;
};

/// Parses "LOW,HIGH".
Interval read_interval(const std::string& text);

}  // namespace rasterproc
