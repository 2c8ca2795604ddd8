// The operators and functions of a header's formulas and of `--calc`.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace rasterproc {

/// An operator or a function of an Expression, as the host and as a device compute it.
struct Primitive {
  std::string_view name;
  std::size_t operands;
  double (*evaluate)(double, double, double);
  std::string_view code;  ///< OpenCL, with {0}, {1} and {2} for variables of type real.
};

/// Finds a primitive by symbol, name or NumPy's name, or null. "negate" is unary -; "where" is ?:.
/// One whose name is in angle brackets is a part of a function, and cannot be written.
const Primitive* find_primitive(std::string_view name);

/// The names of the primitives that are written as functions with a fixed number of arguments.
std::vector<std::string> function_names();

}  // namespace rasterproc
