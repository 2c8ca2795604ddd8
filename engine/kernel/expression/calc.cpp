#include "kernel/expression/calc.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

constexpr std::string_view remainder_function = R"(
static inline real floored_remainder(real a, real b) {
  const real rest = fmod(a, b);
  return (rest != 0) & ((rest < 0) != (b < 0)) ? rest + b : rest;
}
)";

constexpr std::string_view bit_functions = R"(
static inline long bits(real a) { return (long)(fabs(a) < (real)0x1p63 ? a : 0); }
static inline long places(real a) { return bits(a > 63 ? 63 : a); }
static inline int are_whole(real a, real b) { return ((real)bits(a) == a) & ((real)bits(b) == b); }
)";

using Term = Expression::Term;
using Flows = std::vector<Flow>;

bool is_comparison(const Term& term) { return is_one_of(term, {"==", "!=", "<", "<=", ">", ">="}); }

bool is_on_bits(const Term& term) {
  return is_one_of(term, {"&", "|", "bitwise_xor", "~", "<<", ">>"});
}

/// The value of `pi`, `nan` or `inf`. Nothing for any other name.
std::optional<double> constant_named(std::string_view name) {
  if (name == "pi") return std::numbers::pi;
  if (name == "nan") return NAN;
  if (name == "inf") return INFINITY;
  return std::nullopt;
}

bool is_test(const Term& term) {
  return is_comparison(term) || is_one_of(term, {"&&", "||", "!", "isnan", "<is not nan>"});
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
  return term.primitive->evaluate(values[0], values[1], values[2]);
}

class Translator {
 public:
  Translator(const Expression& expression, const CalcOptions& options)
      : results_(options.root ? std::vector<Expression::Result>{{*options.root}}
                              : expression.results()),
        is_picture_(expression.is_picture() && !options.root),
        terms_(expression.terms()) {
    result_.own_names = options.own_names;
    find_inputs();
    for (Term& term : terms_) {
      turn_to_test_of_missing(term, options.is_nodata);
      flows_.push_back(flow_of(term));
      result_.nodes.push_back({term, flows_.back(), input_of(term)});
    }
  }

  Calculation run() {
    for (const auto& [term, name] : results_) {
      needs_.push_back(needs_of(term));
      result_.flows.push_back(flows_[term]);
      result_.results.push_back(term);
    }
    find_measures();
    std::string body;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      body += fmt::format("  const real t{} = {};\n", i,
                          terms_[i].statistic ? statistic_code(i) : code_of(terms_[i]));
      if (is_checked_for_all(i)) body += fmt::format("  missing |= {};\n", gap_at(i));
    }
    result_.source = fmt::format(
        "{}{}{}\nreal pixel(PIXEL) {{\n  int missing = 0;\n{}{}}}\n", header(), remainder_function,
        std::ranges::any_of(terms_, is_on_bits) ? bit_functions : "", body, ending());
    result_.has_wide_bits =
        std::ranges::any_of(terms_, [this](const Term& term) { return has_wide_bits(term); });
    return result_;
  }

 private:
  /// The terms whose being missing makes a value missing, whatever is computed from them.
  using Needs = std::set<std::size_t>;

  static bool is_capital(const Term& term) {
    return term.name.size() == 1 && term.name[0] >= 'A' && term.name[0] <= 'Z';
  }

  void find_inputs() {
    for (const Term& term : terms_) {
      if (std::max(std::abs(term.neighbour.x), std::abs(term.neighbour.y)) > most_halo_cells) {
        throw ExpressionError(fmt::format("a neighbour may be {} cells away", most_halo_cells),
                              term.offset);
      }
      halo_ = {std::max(halo_.x, std::abs(term.neighbour.x)),
               std::max(halo_.y, std::abs(term.neighbour.y))};
      if (std::ranges::count(place_names, term.name) > 0 &&
          !result_.own_names.contains(term.name)) {
        result_.places.insert(term.name);
      } else if (is_capital(term)) {
        result_.letters =
            std::max(result_.letters, static_cast<std::size_t>(term.name[0] - 'A' + 1));
      } else if (!term.name.empty() && !constant_named(term.name) &&
                 named_.try_emplace(term.name, named_.size()).second) {
        result_.names.push_back({term.name, term.offset});
      }
    }
    if (result_.letters + named_.size() == 0) result_.letters = 1;  // a constant needs a grid
  }

  void find_measures() {
    std::vector<bool> is_reached(terms_.size());
    for (const auto& [term, name] : results_) is_reached[term] = true;
    mark_operands(is_reached, [](const Term&) { return false; });
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Term& argument = terms_[terms_[i].argument];
      if (!is_reached[i] || !terms_[i].statistic) continue;
      result_.measures.push_back(
          {fmt::format("statistic_{}", i), *terms_[i].statistic, terms_[i].argument,
           argument.neighbour == Point{} ? input_of(argument) : std::nullopt});
    }
  }

  /// The comment tells the source of one statistic from that of another.
  [[nodiscard]] std::string statistic_code(std::size_t index) const {
    const std::string name = fmt::format("statistic_{}", index);
    const Term& term = terms_[index];
    return fmt::format(
        "{} /* {} of t{} */",
        std::ranges::count(result_.measures, name, &Calculation::Measure::name) > 0 ? name : "0",
        term.statistic.value().name(), term.argument);
  }

  static std::string place_code(const Term& term) {
    if (term.neighbour != Point{})
      throw ExpressionError(fmt::format("{} has no neighbours", term.name), term.offset);
    if (term.name != "cell_area") return term.name;
    return "cell_size.x * metres_per_unit * cell_size.y * metres_per_unit * "
           "fabs(grid_right.x * grid_down.y - grid_right.y * grid_down.x)";
  }

  [[nodiscard]] std::optional<std::size_t> input_of(const Term& term) const {
    if (is_capital(term)) return term.name[0] - 'A';
    const auto found = named_.find(term.name);
    return found != named_.end() ? std::optional(result_.letters + found->second) : std::nullopt;
  }

  /// A missing cell equals nothing, so a comparison with what stands for one means a test for it.
  void turn_to_test_of_missing(Term& term, const IsNodata& is_nodata) const {
    for (std::size_t side = 0; side < 2 && is_one_of(term, {"==", "!="}); ++side) {
      const std::optional<std::size_t> input = input_of(terms_[term.operands[side]]);
      const std::optional<double> number = flows_[term.operands[1 - side]].constant;
      if (!input || !number || !(std::isnan(*number) || (is_nodata && is_nodata(*input, *number))))
        continue;
      term.primitive = find_primitive(is_one_of(term, {"=="}) ? "isnan" : "<is not nan>");
      term.operands = {term.operands[side]};
    }
  }

  /// The flows of the term's operands must be in `flows_`.
  [[nodiscard]] Flow flow_of(const Term& term) const {
    if (const std::optional<std::size_t> input = input_of(term))
      return {.passed_input = input, .is_truth_if = std::set{*input}, .carried = {*input}};
    if (term.statistic || result_.places.contains(term.name)) return {};
    if (term.primitive == nullptr) {
      const double value = constant_named(term.name).value_or(term.number);
      return {.makes_classes = std::isnan(value) || value == std::round(value), .constant = value};
    }
    Flow flow = classes_of(term, flows_);
    flow.is_truth_if = truth_of(term, flows_);
    flow.constant = constant_of(term, flows_);
    flow.carried.clear();
    for (std::size_t i = is_one_of(term, {"where"}) ? 1 : 0;
         !is_test(term) && i < term.operands.size(); ++i)
      flow.carried.insert(flows_[term.operands[i]].carried.begin(),
                          flows_[term.operands[i]].carried.end());
    return flow;
  }

  /// What the source calls an input. A user's name might mean something in OpenCL.
  [[nodiscard]] std::string identifier(std::size_t input) const {
    if (input >= result_.letters) return fmt::format("named_{}", input - result_.letters);
    return {static_cast<char>('A' + input)};
  }

  /// Marks the operands of the marked terms, and so on down, but not below a term that `stops`.
  void mark_operands(std::vector<bool>& marked, const auto& stops) const {
    for (std::size_t i = marked.size(); i-- > 0;) {
      if (!marked[i] || stops(terms_[i])) continue;
      for (const std::size_t operand : terms_[i].operands) marked[operand] = true;
    }
  }

  /// The terms whose NaN would be lost on its way to the result, as in a comparison.
  [[nodiscard]] std::vector<bool> swallowed_among(const std::vector<bool>& is_reached) const {
    std::vector<bool> is_swallowed(is_reached.size());
    for (std::size_t i = 0; i < is_reached.size(); ++i) {
      const Term& term = terms_[i];
      if (!is_reached[i]) continue;
      if (is_one_of(term, {"where"})) is_swallowed[term.operands[0]] = true;
      if (!is_comparison(term) &&
          !is_one_of(term, {"&&", "||", "!", "fmin", "fmax", "clamp", "pow"}))
        continue;
      for (const std::size_t operand : term.operands) is_swallowed[operand] = true;
    }
    mark_operands(is_swallowed, [](const Term&) { return false; });
    return is_swallowed;
  }

  /// Which of the terms up to `root` it needs. A function that skips missing arguments shields
  /// them, and an input that stands within an isnan() is the user's to handle.
  [[nodiscard]] Needs needs_of(std::size_t root) const {
    const auto shields = [](const Term& term) { return is_one_of(term, {"<of valid arguments>"}); };
    std::vector<bool> is_reached(root + 1);
    is_reached[root] = true;
    mark_operands(is_reached, shields);
    std::vector<bool> is_tested(root + 1);
    for (std::size_t i = 0; i <= root; ++i)
      is_tested[i] = is_reached[i] && is_one_of(terms_[i], {"isnan", "<is not nan>"});
    mark_operands(is_tested, [](const Term&) { return false; });
    std::set<std::string> tested_names;
    for (std::size_t i = 0; i <= root; ++i) {
      if (is_tested[i] && input_of(terms_[i])) tested_names.insert(terms_[i].name);
    }
    const std::vector<bool> is_swallowed = swallowed_among(is_reached);
    Needs needs;
    std::vector<bool> reads_tested(root + 1);
    for (std::size_t i = 0; i <= root; ++i) {
      const Term& term = terms_[i];
      reads_tested[i] =
          tested_names.contains(term.name) ||
          std::ranges::any_of(term.operands, [&](std::size_t each) { return reads_tested[each]; });
      const bool is_needed = is_on_bits(term)
                                 ? is_swallowed[i] && !is_tested[i]
                                 : (input_of(term) || shields(term)) && !reads_tested[i];
      if (is_reached[i] && is_needed) needs.insert(i);
    }
    return needs;
  }

  /// OpenCL that tells whether a needed term is missing. A bit operation is, if it has a fraction.
  [[nodiscard]] std::string gap_at(std::size_t index) const {
    const Term& term = terms_[index];
    if (!is_on_bits(term)) return fmt::format("t{0} != t{0}", index);
    return fmt::format("(t{0} != t{0}) & (t{1} == t{1}) & (t{2} == t{2})", index,
                       term.operands.front(), term.operands.back());
  }

  [[nodiscard]] bool is_centre_of(std::size_t index, std::size_t input) const {
    return input_of(terms_[index]) == input && terms_[index].neighbour == Point{};
  }

  /// Whether the engine may leave a cell out where this input is missing.
  [[nodiscard]] bool is_required(std::size_t input) const {
    const auto needs_it = [&](const Needs& needs) {
      return std::ranges::any_of(needs, [&](std::size_t i) { return is_centre_of(i, input); });
    };
    return is_picture_ ? std::ranges::any_of(needs_, needs_it)
                       : std::ranges::all_of(needs_, needs_it);
  }

  [[nodiscard]] bool is_left_to_engine(std::size_t index) const {
    const std::optional<std::size_t> input = input_of(terms_[index]);
    return input && is_centre_of(index, *input) && is_required(*input);
  }

  [[nodiscard]] bool is_checked_for_all(std::size_t index) const {
    return !is_left_to_engine(index) && std::ranges::all_of(needs_, [index](const Needs& needs) {
      return needs.contains(index);
    });
  }

  /// `value`, or NaN where one of `gaps` or of the `needs` holds.
  [[nodiscard]] std::string guarded(const std::string& value, const Needs& needs,
                                    std::vector<std::string> gaps = {}) const {
    for (const std::size_t index : needs) gaps.push_back("(" + gap_at(index) + ")");
    return gaps.empty() ? value : fmt::format("{} ? NAN : {}", join(gaps, " | "), value);
  }

  /// The cast for both sides of a comparison, if `term` is a constant and `other` has an input's
  /// digits. Else a Float32 cell that holds 0.3 would exceed 0.3 in double precision, and not in
  /// single.
  [[nodiscard]] std::string cast_to_compare(std::size_t term, const Term& other) const {
    if (is_one_of(other, {"abs", "negate", "min", "max", "fmin", "fmax"})) {
      const std::size_t first = other.operands.front();
      const std::size_t last = other.operands.back();
      if (flows_[first].constant) return cast_to_compare(term, terms_[last]);
      if (first == last || flows_[last].constant) return cast_to_compare(term, terms_[first]);
    }
    const std::optional<std::size_t> input = input_of(other);
    return input && flows_[term].constant ? fmt::format("(rp_type_{})", identifier(*input)) : "";
  }

  [[nodiscard]] std::string code_of(const Term& term) const {
    if (const std::optional<std::size_t> input = input_of(term))
      return fmt::format("{}({}, {})", identifier(*input), term.neighbour.x, term.neighbour.y);
    if (result_.places.contains(term.name)) return place_code(term);
    if (term.primitive == nullptr)
      return real_literal(constant_named(term.name).value_or(term.number));
    std::array<std::string, 3> names;
    std::ranges::transform(term.operands, names.begin(),
                           [](std::size_t index) { return fmt::format("t{}", index); });
    for (std::size_t side = 0; side < 2 && is_comparison(term); ++side) {
      const std::string cast =
          cast_to_compare(term.operands[side], terms_[term.operands[1 - side]]);
      for (std::string& name : names) name.insert(0, cast);
    }
    // pow() need not give a square or a root exactly, and is slow.
    const double exponent = term.primitive->name == "pow" ? terms_[term.operands[1]].number : 0;
    if (exponent == 0.5) return fmt::format("sqrt({})", names[0]);
    if (exponent == 2 || exponent == 3 || exponent == 4)
      return join(std::vector(static_cast<std::size_t>(exponent), names[0]), " * ");
    std::string code =
        fmt::format(fmt::runtime(term.primitive->code), names[0], names[1], names[2]);
    if (is_one_of(term, {"<argument>"})) return guarded(code, needs_of(term.operands[0]));
    const auto& is_truth_if = flows_[term.operands[0]].is_truth_if;
    if (!is_one_of(term, {"~"}) || !is_truth_if) return code;
    std::string is_truth = "1";
    for (const std::size_t input : *is_truth_if) is_truth += " && rp_is_truth_" + identifier(input);
    return fmt::format("{} ? 1 - {} : {}", is_truth, names[0], code);
  }

  [[nodiscard]] bool has_wide_bits(const Term& term) const {
    if (!is_on_bits(term)) return false;
    const auto is_wide = [this](std::size_t operand) {
      return std::abs(flows_[operand].constant.value_or(0)) > 0x1p24;
    };
    return std::ranges::any_of(term.operands, is_wide) ||
           (is_one_of(term, {"<<"}) && !flows_[term.operands[0]].constant);
  }

  /// A band is called as it was written, if that was a name of its own.
  [[nodiscard]] std::string output_name(std::size_t band) const {
    const std::vector<Expression::Result>& results = results_;
    if (results.size() == 1) return "result";
    const std::string& name = results[band].name;
    const bool is_own = !name.empty() && !name.starts_with("band") &&
                        std::ranges::count(results, name, &Expression::Result::name) == 1;
    return is_own ? name : fmt::format("band{}", band + 1);
  }

  [[nodiscard]] std::string header() const {
    std::string text = "//! rasterproc 1\n";
    for (std::size_t input = 0; input < result_.letters + named_.size(); ++input)
      text += fmt::format("//! input {}{}\n", identifier(input),
                          is_required(input) ? "" : " missing_ok");
    if (is_picture_) text += "//! picture\n";
    if (result_.places.size() > result_.places.count("cell_area")) text += "//! place\n";
    for (std::size_t band = 0; band < needs_.size() && !is_picture_; ++band)
      text += fmt::format("//! output {} real\n", output_name(band));
    return text + fmt::format("//! halo {}, {}\n", halo_.x, halo_.y);
  }

  [[nodiscard]] std::string ending() const {
    std::vector<std::string> values;
    for (Needs own : needs_) {
      std::erase_if(
          own, [this](std::size_t i) { return is_left_to_engine(i) || is_checked_for_all(i); });
      const std::size_t term = results_[values.size()].term;
      values.push_back(guarded(fmt::format("t{}", term), own, {"missing"}));
    }
    if (is_picture_) return fmt::format("  return rgba({}, 255);\n", join(values));
    std::string text;
    for (std::size_t band = 1; band < values.size(); ++band)
      text += fmt::format("  set_output({}, {});\n", output_name(band), values[band]);
    return text + fmt::format("  return {};\n", values[0]);
  }

  std::vector<Expression::Result> results_;
  bool is_picture_;
  std::vector<Term> terms_;
  Calculation result_;
  std::map<std::string, std::size_t> named_;  ///< Each name's place in Calculation::names.
  Flows flows_;                               ///< For each term.
  std::vector<Needs> needs_;                  ///< For each result.
  Halo halo_;
};

}  // namespace

bool is_one_of(const Expression::Term& term, std::initializer_list<std::string_view> primitives) {
  return term.primitive != nullptr && std::ranges::count(primitives, term.primitive->name) > 0;
}

Calculation translate_calc(std::string_view text, const CalcOptions& options) {
  try {
    return Translator(Expression(tokenize(text, false), true), options).run();
  } catch (const ExpressionError& error) {
    refuse_expression(text, error.offset.value_or(text.size()), error.what());
  }
}

void refuse_expression(std::string_view text, std::size_t offset, std::string_view message) {
  constexpr std::size_t context = 60;
  const std::size_t start = offset - std::min(offset, context);
  std::string excerpt(text.substr(start, 2 * context));
  std::ranges::replace_if(excerpt, is_space, ' ');
  fail(ErrorKind::usage, "`--calc`, column {}: {}\n  {}\n  {:>{}}", offset + 1, message, excerpt,
       '^', offset - start + 1);
}

}  // namespace rasterproc
