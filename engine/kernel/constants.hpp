#pragma once

#include <set>

#include "kernel/bound_kernel.hpp"

namespace rasterproc {

/// Works out the constant expressions in a kernel's code, such as an array's size or a loop's end.
class Constants {
 public:
  /// The kernel must outlive this.
  explicit Constants(const BoundKernel& bound);

  /// Throws unless each name is a compile-time constant of the header, or is set in just one place
  /// to such an expression. Division is not rounded.
  [[nodiscard]] double evaluate(Tokens tokens);

 private:
  double value_of(const std::string& name);

  const BoundKernel& bound_;
  std::set<std::string> run_time_values_;
  int lookups_ = 0;
};

}  // namespace rasterproc
