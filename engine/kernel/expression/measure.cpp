#include "kernel/expression/measure.hpp"

#include <algorithm>
#include <cmath>

#include "core/units.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {
namespace {

using WholeBounds = std::optional<Measure::Bounds>;

/// A term's measure, and the constant factors that it has met since its unit last changed.
struct Measured : Measure {
  double factor = 1;
};

/// The measure of what is chosen from two terms, or of their sum.
Measured common_of(const Measured& a, const Measured& b) {
  refuse_mixed_lengths(a.unit, b.unit, "`--calc` adds, compares or chooses between");
  if (a.unit.empty()) return b.unit.empty() && a.implied_metres > 0 ? a : b;
  const bool agree =
      b.unit.empty() || a.unit == b.unit || (metres_per_unit(a.unit) && metres_per_unit(b.unit));
  return agree ? a : Measured{};
}

/// A factor converts a length if it leads to a known unit, alone or with the factors before it. An
/// implied unit goes only between metres and feet: a thousandth more likely turns millimetres that
/// nothing has declared into metres.
Measured times(Measured term, double factor) {
  term.factor *= factor;
  const double metres =
      metres_per_unit(term.unit).value_or(term.unit.empty() ? term.implied_metres : 0);
  for (const double tried : {term.factor, factor}) {
    const std::optional<std::string> unit = length_unit_named(metres / std::abs(tried));
    if (!unit || std::abs(std::abs(tried) - 1) < 1e-4) continue;
    if (!term.unit.empty()) return {{*unit}};
    if (const std::optional<double> height = metres_per_height_unit(*unit)) return {{{}, *height}};
  }
  return term;
}

class Measurer {
 public:
  Measurer(const Calculation& calculation, std::span<const Measure> inputs)
      : nodes_(calculation.nodes) {
    for (const Calculation::Node& node : nodes_) {
      Measured own = node.input ? Measured{inputs[*node.input]} : unit_of(node.term);
      if (!node.input) own.whole = bounds_of(node);
      terms.push_back(std::move(own));
    }
  }

  std::vector<Measured> terms;

 private:
  [[nodiscard]] Measured unit_of(const Expression::Term& term) const {
    if (term.statistic && term.statistic->kind != Statistic::Kind::count)
      return terms[term.argument];
    if (term.operands.empty()) return {};
    const Measured& first = terms[term.operands.front()];
    const Measured& last = terms[term.operands.back()];
    if (is_one_of(term, {"==", "!=", "<", "<=", ">", ">="})) std::ignore = common_of(first, last);
    if (is_one_of(term, {"where"})) return common_of(terms[term.operands[1]], last);
    if (is_one_of(term, {"clamp"}))
      return common_of(common_of(first, terms[term.operands[1]]), last);
    if (is_one_of(term, {"+", "-", "%", "min", "max", "fmin", "fmax", "hypot", "<first valid>",
                         "<sum of valid>"}))
      return common_of(first, last);
    if (is_one_of(term, {"negate", "abs", "floor", "ceil", "round", "trunc", "<argument>",
                         "<of valid arguments>"}))
      return first;
    const bool divides = is_one_of(term, {"/"});
    if (!divides && !is_one_of(term, {"*"})) return {};
    if (const auto number = nodes_[term.operands[1]].flow.constant)
      return times(first, divides ? 1 / *number : *number);
    if (const auto number = nodes_[term.operands[0]].flow.constant)
      return divides ? Measured{} : times(last, *number);
    // What has no unit is a mask, a weight or a count.
    if (last.unit.empty()) return common_of(first, divides ? Measured{} : last);
    return first.unit.empty() && !divides ? last : Measured{};
  }

  [[nodiscard]] WholeBounds bounds_of(const Calculation::Node& node) const {
    const Expression::Term& term = node.term;
    if (const std::optional<double> number = node.flow.constant) {
      if (std::isnan(*number)) return {{0, 0}};
      return *number == std::round(*number) ? WholeBounds({*number, *number}) : std::nullopt;
    }
    if (term.operands.empty()) return std::nullopt;
    if (is_one_of(term, {"==", "!=", "<", "<=", ">", ">=", "&&", "||", "!", "isnan", "<is not nan>",
                         "<is valid>"}))
      return {{0, 1}};
    const WholeBounds a = terms[term.operands[is_one_of(term, {"where"}) ? 1 : 0]].whole;
    const WholeBounds b = terms[term.operands.back()].whole;
    if (!a || !b) return std::nullopt;
    const auto spanning = [](std::initializer_list<double> ends) {
      return WholeBounds({std::min(ends), std::max(ends)});
    };
    const double most = std::max(-a->lowest, a->highest);
    if (is_one_of(term, {"+"})) return {{a->lowest + b->lowest, a->highest + b->highest}};
    if (is_one_of(term, {"<sum of valid>"}))
      return spanning({a->lowest + b->lowest, a->highest + b->highest, a->lowest, a->highest,
                       b->lowest, b->highest});
    if (is_one_of(term, {"-"})) return {{a->lowest - b->highest, a->highest - b->lowest}};
    if (is_one_of(term, {"*"}))
      return spanning({a->lowest * b->lowest, a->lowest * b->highest, a->highest * b->lowest,
                       a->highest * b->highest});
    if (is_one_of(term, {"pow"}) && b->lowest >= 0) {
      const double power = std::pow(most, b->highest);
      return {{a->lowest < 0 ? -power : 0, power}};
    }
    if (is_one_of(term, {"negate", "abs", "//"}))
      return {{is_one_of(term, {"abs"}) ? 0 : -most, most}};
    if (is_one_of(term, {"%"})) return spanning({0, b->lowest, b->highest});
    if (is_one_of(term, {"where", "min", "max", "fmin", "fmax", "floor", "ceil", "round", "trunc",
                         "<first valid>", "<argument>", "<of valid arguments>"}))
      return spanning({a->lowest, a->highest, b->lowest, b->highest});
    return std::nullopt;
  }

  const std::vector<Calculation::Node>& nodes_;
};

}  // namespace

MeasuredExpression measure_expression(const Calculation& calculation,
                                      std::span<const Measure> inputs) {
  const std::vector<Measured> terms = Measurer(calculation, inputs).terms;
  MeasuredExpression result;
  for (const std::size_t term : calculation.results)
    result.outputs.emplace_back(static_cast<const Measure&>(terms[term]));
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const Calculation::Node& node = calculation.nodes[i];
    const bool is_arithmetic =
        !node.flow.constant && is_one_of(node.term, {"+", "-", "*", "pow", "<sum of valid>"});
    if (is_arithmetic && terms[i].whole && terms[i].whole->exceed_float())
      result.needs_double = true;
  }
  return result;
}

}  // namespace rasterproc
