#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernel/expression/operations.hpp"
#include "kernel/source/tokens.hpp"
#include "rasterproc/error.hpp"
#include "rasterproc/geometry.hpp"

namespace rasterproc {

/// How far a kernel or an expression may read from the cell that it computes.
constexpr std::int64_t most_halo_cells = 100'000;

/// A kernel error that leaves it to the caller to say where.
class ExpressionError : public Error {
 public:
  ExpressionError(const std::string& message, std::optional<std::size_t> offset)
      : Error(ErrorKind::kernel, message), offset(offset) {}

  std::optional<std::size_t> offset;  ///< The token's, or nothing if the expression ends too soon.
};

/// Arithmetic on real numbers, with Python's precedence: a halo of `ceil(3 * sigma)`, or --calc.
class Expression {
 public:
  using Lookup = std::function<double(const std::string& name)>;

  /// A number, a variable, or an operation on earlier terms.
  struct Term {
    double number = 0;
    std::string name{};
    Point neighbour{};       ///< As in `A(1, -1)`.
    std::size_t offset = 0;  ///< Of the name in the text.
    const Operation* operation = nullptr;
    std::vector<std::size_t> operands{};
  };

  /// With `has_cells`, a capital letter may be followed by a neighbour's offsets.
  explicit Expression(Tokens tokens, bool has_cells = false);

  /// The last is the whole.
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  /// Every variable that it uses.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] double evaluate(const Lookup& value_of) const;

 private:
  class Parser;

  std::vector<Term> terms_;
};

}  // namespace rasterproc
