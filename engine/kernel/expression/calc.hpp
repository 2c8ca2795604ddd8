#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/expression/expression.hpp"

namespace rasterproc {

/// What kind of value a term has, and which input's it may be.
struct Flow {
  /// Whether it is made of truth values and whole literals: classes, which must never be averaged.
  bool makes_classes = false;
  /// An input whose value it always is, unless it is such a class, as in `B > 0 ? A : nan`.
  std::optional<std::size_t> passed_input{};
  /// If it may be a truth value, the inputs that must be truth values for that.
  std::optional<std::set<std::size_t>> is_truth_if{};
  std::optional<double> constant{};  ///< Its value, if it depends on no input.
  std::set<std::size_t>
      carried{};  ///< The inputs whose values, and not just tests of them, reach it.
};

/// A `--calc` expression, translated into a kernel file.
struct Calculation {
  /// A name that the job must give a meaning to: that of an input or of a step, or "STEP.OUTPUT".
  struct Name {
    std::string text;
    std::size_t offset = 0;  ///< Where it is first used.
  };

  /// One of the expression's terms, with what is known of it.
  struct Node {
    Expression::Term term;
    Flow flow;
    std::optional<std::size_t> input;  ///< The input that it reads, if it is one.
  };

  /// A statistic of the whole raster that the results depend on. The source has it as `name`.
  struct Measure {
    std::string name;
    Statistic statistic;
    std::size_t argument = 0;            ///< The node that it is of.
    std::optional<std::size_t> input{};  ///< Set if that is just an input.
  };

  /// Only parsed names and numbers are copied into the source. It compares its input A with a
  /// constant in the type `rp_type_A`, and asks `rp_is_truth_A` whether A is a truth value.
  std::string source{};
  std::size_t letters = 0;     ///< The kernel's first inputs are this many of A, B and so on.
  std::vector<Name> names{};   ///< Its other inputs.
  std::vector<Flow> flows{};   ///< One for each output.
  bool has_wide_bits = false;  ///< Whether it works on more bits than single precision holds.
  std::vector<Measure> measures{};
  std::set<std::string> places{};     ///< Those of `place_names` that stand for the cell's place.
  std::set<std::string> own_names{};  ///< See CalcOptions.
  std::vector<Node> nodes{};
  std::vector<std::size_t> results{};  ///< For each output, its node.
};

/// Whether a number stands for missing cells in an input of an expression.
using IsNodata = std::function<bool(std::size_t input, double number)>;

inline constexpr std::array place_names{"map_x", "map_y", "latitude", "longitude", "cell_area"};

struct CalcOptions {
  /// `A == V` becomes `isnan(A)` if V is `nan` or this says so, and `!=` the opposite.
  IsNodata is_nodata{};
  std::set<std::string>
      own_names{};  ///< Those of `place_names` that the user has given to a value.
  /// The node to give in place of the expression's results. The inputs stay the same.
  std::optional<std::size_t> root{};
};

/// A mistake is a usage error that points at its column.
Calculation translate_calc(std::string_view text, const CalcOptions& options = {});

/// Whether a term is one of those primitives.
bool is_one_of(const Expression::Term& term, std::initializer_list<std::string_view> primitives);

/// Throws a usage error that shows the place `offset` in an expression's `text`.
[[noreturn]] void refuse_expression(std::string_view text, std::size_t offset,
                                    std::string_view message);

}  // namespace rasterproc
