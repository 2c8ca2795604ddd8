#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rasterproc {

/// An operator or a function of an Expression, as the host and as a device compute it.
struct Operation {
  std::string_view name;
  std::size_t operands;
  double (*evaluate)(double, double, double);
  std::string_view code;  ///< OpenCL, with {0}, {1} and {2} for variables of type real.
};

/// By its symbol or name, or by NumPy's. "negate" is the sign, and "where" the choice. May be null.
const Operation* find_operation(std::string_view name);

std::vector<std::string> function_names();

}  // namespace rasterproc
