#pragma once

// The arithmetic of a header's formulas and of `--calc`: its operations, parser and evaluator.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/source/tokens.hpp"
#include "rasterproc/error.hpp"
#include "rasterproc/geometry.hpp"

namespace rasterproc {

/// An operator or a function of an Expression, as the host and as a device compute it.
struct Operation {
  std::string_view name;
  std::size_t operands;
  double (*evaluate)(double, double, double);
  std::string_view code;  ///< OpenCL, with {0}, {1} and {2} for variables of type real.
};

/// Finds an operation by symbol, name or NumPy's name, or null. "negate" is unary -; "where" is ?:.
const Operation* find_operation(std::string_view name);

std::vector<std::string> function_names();

/// How far a kernel or an expression may read from the cell that it computes.
constexpr std::int64_t most_halo_cells = 100'000;

/// A mistake in an expression. The caller adds the file and line, or the column.
class ExpressionError : public Error {
 public:
  ExpressionError(const std::string& message, std::optional<std::size_t> offset)
      : Error(ErrorKind::kernel, message), offset(offset) {}

  std::optional<std::size_t> offset;  ///< The bad token's offset; nothing at the text's end.
};

/// Arithmetic on real numbers, with Python's precedence: a halo of `ceil(3 * sigma)`, or --calc.
class Expression {
 public:
  using Lookup = std::function<double(const std::string& name)>;

  /// A number, a variable, or an operation on earlier terms.
  struct Term {
    double number = 0;
    std::string name{};
    Point neighbour{};       ///< The cell's offset, as in `A(1, -1)`.
    std::size_t offset = 0;  ///< Where the name is in the text.
    const Operation* operation = nullptr;
    std::vector<std::size_t> operands{};
  };

  /// With `has_cells`, a capital letter may be followed by a neighbour's offsets.
  explicit Expression(Tokens tokens, bool has_cells = false);

  /// The terms in the order of evaluation. The last is the whole expression.
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  /// The names of the variables that the expression uses.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] double evaluate(const Lookup& value_of) const;

 private:
  class Parser;

  std::vector<Term> terms_;
};

}  // namespace rasterproc
