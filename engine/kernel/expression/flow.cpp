#include "kernel/expression/flow.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace rasterproc {
namespace {

using Term = Expression::Term;
using Flows = std::vector<Flow>;

bool is_test(const Term& term) {
  return is_comparison(term) || is_one_of(term, {"&&", "||", "!", "isnan"});
}

/// The flow of a value that is one of two others.
Flow either(const Flow& a, const Flow& b) {
  if (a.makes_classes || b.makes_classes) return a.makes_classes ? b : a;
  return a.passed_input == b.passed_input ? a : Flow{};
}

Flow classes_of(const Term& term, const Flows& flows) {
  const auto operand = [&](std::size_t i) { return flows[term.operands[i]]; };
  if (is_test(term) || is_on_bits(term)) return {true};
  if (is_one_of(term, {"where"})) return either(operand(1), operand(2));
  if (is_one_of(term, {"<first valid>"})) return either(operand(0), operand(1));
  if (is_one_of(term, {"<argument>", "<of valid arguments>"})) return operand(0);
  const auto is_class = [&](std::size_t index) { return flows[index].makes_classes; };
  return {is_one_of(term, {"+", "-", "*", "negate", "abs", "min", "max", "fmin", "fmax"}) &&
          std::ranges::all_of(term.operands, is_class)};
}

std::optional<std::set<std::size_t>> truth_of(const Term& term, const Flows& flows) {
  std::set<std::size_t> inputs;
  if (is_test(term)) return inputs;
  if (!is_one_of(term, {"&", "|", "bitwise_xor", "~", "*", "min", "max", "where"}))
    return std::nullopt;
  for (const std::size_t operand :
       std::span(term.operands).last(std::min<std::size_t>(term.operands.size(), 2))) {
    const auto& theirs = flows[operand].is_truth_if;
    if (!theirs) return std::nullopt;
    inputs.insert(theirs->begin(), theirs->end());
  }
  return inputs;
}

std::optional<double> constant_of(const Term& term, const Flows& flows) {
  std::array<double, 3> values{};
  for (std::size_t i = 0; i < term.operands.size(); ++i) {
    const std::optional<double> value = flows[term.operands[i]].constant;
    if (!value) return std::nullopt;
    values.at(i) = *value;
  }
  return term.operation->evaluate(values[0], values[1], values[2]);
}

}  // namespace

std::vector<Flow> flows_of(const std::vector<Term>& terms, const InputOf& input_of) {
  Flows flows;
  for (const Term& term : terms) {
    if (const std::optional<std::size_t> input = input_of(term)) {
      flows.push_back({.passed_input = input, .is_truth_if = std::set{*input}});
    } else if (term.operation == nullptr) {
      const double value = constant_named(term.name).value_or(term.number);
      flows.push_back(
          {.makes_classes = std::isnan(value) || value == std::round(value), .constant = value});
    } else {
      Flow flow = classes_of(term, flows);
      flow.is_truth_if = truth_of(term, flows);
      flow.constant = constant_of(term, flows);
      flows.push_back(flow);
    }
  }
  return flows;
}

bool is_one_of(const Term& term, std::initializer_list<std::string_view> operations) {
  return term.operation != nullptr && std::ranges::count(operations, term.operation->name) > 0;
}

bool is_comparison(const Term& term) { return is_one_of(term, {"==", "!=", "<", "<=", ">", ">="}); }

bool is_on_bits(const Term& term) {
  return is_one_of(term, {"&", "|", "bitwise_xor", "~", "<<", ">>"});
}

std::optional<double> constant_named(std::string_view name) {
  if (name == "pi") return std::numbers::pi;
  if (name == "nan") return NAN;
  if (name == "inf") return INFINITY;
  return std::nullopt;
}

}  // namespace rasterproc
