#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/expression/flow.hpp"

namespace rasterproc {

/// A `--calc` expression, translated into a kernel file.
struct Calculation {
  /// A name that the job must give a meaning to: that of an input or of a step, or "STEP.OUTPUT".
  struct Name {
    std::string text;
    std::size_t offset = 0;  ///< Where it is first used.
  };

  /// Only parsed names and numbers are copied into the source. It compares its input A with a
  /// constant in the type `rp_type_A`, and asks `rp_is_truth_A` whether A is a truth value.
  std::string source{};
  std::size_t letters = 0;      ///< The kernel's first inputs are this many of A, B and so on.
  std::vector<Name> names{};    ///< Its other inputs.
  std::vector<Flow> flows{};    ///< One for each output.
  bool has_wide_bits = false;   ///< Whether it works on more bits than single precision holds.
  std::string idle_function{};  ///< See Expression::idle_function.
};

/// A mistake is a usage error that points at its column.
Calculation translate_calc(std::string_view text);

/// Throws a usage error that shows the place `offset` in an expression's `text`.
[[noreturn]] void refuse_expression(std::string_view text, std::size_t offset,
                                    std::string_view message);

}  // namespace rasterproc
