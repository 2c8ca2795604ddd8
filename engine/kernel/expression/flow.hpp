// What can be told of an expression's values from its terms alone.
#pragma once

#include <initializer_list>
#include <optional>
#include <set>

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
};

using InputOf = std::function<std::optional<std::size_t>(const Expression::Term&)>;

/// The flow of each term. `input_of` gives the input that a term reads, if it reads one.
std::vector<Flow> flows_of(const std::vector<Expression::Term>& terms, const InputOf& input_of);

bool is_one_of(const Expression::Term& term, std::initializer_list<std::string_view> operations);
bool is_comparison(const Expression::Term& term);
bool is_on_bits(const Expression::Term& term);

/// The value of `pi`, `nan` or `inf`. Nothing for any other name.
std::optional<double> constant_named(std::string_view name);

}  // namespace rasterproc
