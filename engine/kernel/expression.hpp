#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernel/tokens.hpp"

namespace rasterproc {

/// Arithmetic on real numbers, such as a halo of `ceil(3 * sigma)`.
///
/// It has + - * / %, comparisons, && || !, `c ? a : b` and a few functions, with C's precedence.
/// Its errors are kernel errors that leave it to the caller to say where.
class Expression {
 public:
  using Lookup = std::function<double(const std::string& name)>;

  explicit Expression(Tokens tokens);

  /// Every variable that it uses.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] double evaluate(const Lookup& value_of) const;

 private:
  class Parser;

  /// One step of the expression in postfix order: a number, a variable or an operation.
  struct Term {
    double number = 0;
    std::string name{};
    std::size_t operands = 0;
    double (*operation)(double, double, double) = nullptr;
  };

  std::vector<Term> terms_;
};

}  // namespace rasterproc
