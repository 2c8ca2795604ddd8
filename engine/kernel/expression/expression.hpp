#pragma once

// The arithmetic of a header's formulas and of `--calc`: its parser and evaluator.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/statistic.hpp"
#include "kernel/expression/primitives.hpp"
#include "kernel/source/tokens.hpp"
#include "rasterproc/error.hpp"
#include "rasterproc/geometry.hpp"

namespace rasterproc {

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

  /// A number, a variable, a primitive on earlier terms, or a statistic of one.
  struct Term {
    double number = 0;
    std::string name{};
    Point neighbour{};       ///< The cell's offset, as in `A(1, -1)`.
    std::size_t offset = 0;  ///< Where the name is in the text.
    const Primitive* primitive = nullptr;
    std::vector<std::size_t> operands{};
    /// Set for a statistic of the whole raster, which is of the term `argument`.
    std::optional<Statistic> statistic{};
    std::size_t argument = 0;
  };

  /// A value that the whole expression gives, and the name that it was written as, if any.
  struct Result {
    std::size_t term = 0;
    std::string name{};
  };

  /// With `is_calc` it may also have statements, several results, `and`, `or` and `not`, and a
  /// neighbour's offsets after a name.
  explicit Expression(Tokens tokens, bool is_calc = false);

  /// The terms in the order of evaluation.
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  /// One result, or one for each band of `[a, b, c]` or `rgb(r, g, b)`.
  [[nodiscard]] const std::vector<Result>& results() const { return results_; }
  [[nodiscard]] bool is_picture() const { return is_picture_; }

  /// The names of the variables that the expression uses.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] double evaluate(const Lookup& value_of) const;

 private:
  class Parser;

  std::vector<Term> terms_;
  std::vector<Result> results_;
  bool is_picture_ = false;
};

/// Whether an expression takes the name for a capital letter, a constant, a function or a keyword,
/// so that nothing else can have it.
bool is_reserved_in_expressions(std::string_view name);

}  // namespace rasterproc
