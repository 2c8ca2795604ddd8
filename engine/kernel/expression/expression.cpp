#include "kernel/expression/expression.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

constexpr double truth(bool value) { return value ? 1 : 0; }

/// The remainder of a / b with the sign of `b`, as in Python.
double floored_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

#define RP_OPERATION(name, operands, value, code)                                                  \
  (Operation{name, operands,                                                                       \
             [](double a, [[maybe_unused]] double b, [[maybe_unused]] double c) { return value; }, \
             code})
#define RP_UNARY(name) RP_OPERATION(#name, 1, std::name(a), #name "({0})")
#define RP_BINARY(name) RP_OPERATION(#name, 2, std::name(a, b), #name "({0}, {1})")

// clang-format off
constexpr std::array operations{
    RP_OPERATION("+", 2, a + b, "{0} + {1}"),
    RP_OPERATION("-", 2, a - b, "{0} - {1}"),
    RP_OPERATION("*", 2, a * b, "{0} * {1}"),
    RP_OPERATION("/", 2, a / b, "{0} / {1}"),
    RP_OPERATION("%", 2, floored_remainder(a, b), "floored_remainder({0}, {1})"),
    RP_OPERATION("negate", 1, -a, "-{0}"),
    RP_OPERATION("==", 2, truth(a == b), "{0} == {1}"),
    RP_OPERATION("!=", 2, truth(a != b), "{0} != {1}"),
    RP_OPERATION("<", 2, truth(a < b), "{0} < {1}"),
    RP_OPERATION("<=", 2, truth(a <= b), "{0} <= {1}"),
    RP_OPERATION(">", 2, truth(a > b), "{0} > {1}"),
    RP_OPERATION(">=", 2, truth(a >= b), "{0} >= {1}"),
    RP_OPERATION("&&", 2, truth(a != 0 && b != 0), "({0} != 0) & ({1} != 0)"),
    RP_OPERATION("||", 2, truth(a != 0 || b != 0), "({0} != 0) | ({1} != 0)"),
    RP_OPERATION("!", 1, truth(a == 0), "{0} == 0"),
    RP_OPERATION("where", 3, a != 0 ? b : c, "{0} != 0 ? {1} : {2}"),
    RP_OPERATION("isnan", 1, truth(std::isnan(a)), "{0} != {0}"),
    RP_OPERATION("min", 2, a < b || std::isnan(a) ? a : b, "({0} < {1}) | ({0} != {0}) ? {0} : {1}"),
    RP_OPERATION("max", 2, a > b || std::isnan(a) ? a : b, "({0} > {1}) | ({0} != {0}) ? {0} : {1}"),
    RP_OPERATION("clamp", 3, a < b ? b : std::min(a, c), "{0} < {1} ? {1} : {0} > {2} ? {2} : {0}"),
    RP_OPERATION("abs", 1, std::abs(a), "fabs({0})"),
    RP_OPERATION("sign", 1, truth(a > 0) - truth(a < 0) + 0 * a, "({0} > 0) - ({0} < 0) + rp_zero * {0}"),
    RP_OPERATION("degrees", 1, a * 180 / std::numbers::pi, "degrees({0})"),
    RP_OPERATION("radians", 1, a * std::numbers::pi / 180, "radians({0})"),
    RP_BINARY(fmin), RP_BINARY(fmax),
    RP_UNARY(floor), RP_UNARY(ceil), RP_UNARY(round), RP_UNARY(trunc),
    RP_UNARY(sqrt), RP_UNARY(cbrt), RP_BINARY(pow), RP_BINARY(hypot),
    RP_UNARY(exp), RP_UNARY(exp2), RP_UNARY(expm1),
    RP_UNARY(log), RP_UNARY(log2), RP_UNARY(log10), RP_UNARY(log1p),
    RP_UNARY(sin), RP_UNARY(cos), RP_UNARY(tan),
    RP_UNARY(asin), RP_UNARY(acos), RP_UNARY(atan), RP_BINARY(atan2),
    RP_UNARY(sinh), RP_UNARY(cosh), RP_UNARY(tanh),
};

constexpr std::array<std::pair<std::string_view, std::string_view>, 14> aliases{{
    {"absolute", "abs"}, {"fabs", "abs"}, {"minimum", "min"}, {"maximum", "max"}, {"clip", "clamp"},
    {"power", "pow"}, {"arcsin", "asin"}, {"arccos", "acos"}, {"arctan", "atan"}, {"arctan2", "atan2"},
    {"logical_and", "&&"}, {"logical_or", "||"}, {"logical_not", "!"}, {"mod", "%"},
}};
// clang-format on

#undef RP_BINARY
#undef RP_UNARY
#undef RP_OPERATION

constexpr std::size_t most_terms = 5000;
constexpr int most_nesting = 200;

}  // namespace

const Operation* find_operation(std::string_view name) {
  for (const auto& [alias, canonical] : aliases) {
    if (name == alias) name = canonical;
  }
  const auto* found = std::ranges::find(operations, name, &Operation::name);
  return found == operations.end() ? nullptr : found;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names = names_of(operations);
  std::erase_if(names, [](const std::string& name) { return !is_name(name) || name == "negate"; });
  return names;
}

/// A recursive-descent parser. Each rule adds terms, and returns the index of its result's term.
class Expression::Parser {
 public:
  Parser(Tokens tokens, bool has_cells, std::vector<Term>& terms)
      : rest_(tokens), has_cells_(has_cells), terms_(terms) {}

  void parse() {
    conditional();
    if (rest_.empty()) return;
    if (rest_[0] == "&" || rest_[0] == "|" || rest_[0] == "=") {
      refuse(fmt::format("there is no '{0}'; write '{0}{0}'", rest_[0].text));
    }
    if (rest_[0] == ",") refuse("expected an operator, not ','; write decimals with a point");
    unexpected("an operator");
  }

 private:
  using Index = std::size_t;
  using Rule = Index (Parser::*)();
  using Symbols = std::initializer_list<std::string_view>;

  Index conditional() {
    const Index test = left_to_right({"||"}, &Parser::conjunction);
    if (!take({"?"})) return test;
    const Index yes = nested(&Parser::conditional);
    expect(":");
    return apply("where", {test, yes, nested(&Parser::conditional)});
  }

  Index conjunction() { return left_to_right({"&&"}, &Parser::negation); }

  Index negation() { return take({"!"}) ? apply("!", {nested(&Parser::negation)}) : comparison(); }

  /// `a < b < c` is `a < b && b < c`.
  Index comparison() {
    Index left = sum();
    std::optional<Index> all;
    while (const auto symbol = take({"==", "!=", "<", "<=", ">", ">="})) {
      const Index right = sum();
      const Index test = apply(*symbol, {std::exchange(left, right), right});
      all = all ? apply("&&", {*all, test}) : test;
    }
    return all.value_or(left);
  }

  Index sum() { return left_to_right({"+", "-"}, &Parser::product); }

  Index product() { return left_to_right({"*", "/", "%"}, &Parser::signed_power); }

  Index signed_power() {
    if (take({"+"})) return nested(&Parser::signed_power);
    if (take({"-"})) return apply("negate", {nested(&Parser::signed_power)});
    const Index base = operand();
    return take({"**", "^"}) ? apply("pow", {base, nested(&Parser::signed_power)}) : base;
  }

  Index operand() {
    if (take({"("})) {
      const Index inner = nested(&Parser::conditional);
      expect(")");
      return inner;
    }
    if (!rest_.empty() && rest_[0].kind == Token::Kind::number) return add({.number = number()});
    if (rest_.empty() || !rest_[0].is_name()) unexpected("a number or a name");

    const std::string_view name = rest_[0].text;
    const bool has_brackets = rest_.size() > 1 && rest_[1] == "(";
    if (has_brackets && !(has_cells_ && name.size() == 1 && name[0] <= 'Z')) return call();
    Term term{.name = std::string(name), .offset = next().offset};
    if (take({"("})) {
      term.neighbour.x = integer();
      expect(",");
      term.neighbour.y = integer();
      expect(")");
    }
    return add(term);
  }

  Index call() {
    const std::string_view name = rest_[0].text;
    const Operation* function = find_operation(name);
    if (function == nullptr)
      refuse(fmt::format("unknown function '{}'; {}", name, suggestion(name, function_names())));
    rest_ = rest_.subspan(2);
    std::vector<Index> operands;
    while (operands.size() < function->operands) {
      if (!operands.empty()) expect(",");
      operands.push_back(nested(&Parser::conditional));
    }
    Index result = apply(name, operands);
    const bool takes_any_number = function->name == "min" || function->name == "max";
    while (takes_any_number && take({","}))
      result = apply(name, {result, nested(&Parser::conditional)});
    expect(")");
    return result;
  }

  /// Reads a number. C's suffixes are allowed and ignored.
  double number() {
    const std::string_view text = rest_[0].text;
    double value = 0;
    try {
      value = parse_number(text.substr(0, text.find_last_not_of("fFuUlL") + 1));
    } catch (const Error& error) {
      refuse(error.what());
    }
    next();
    return value;
  }

  std::int64_t integer() {
    const bool is_negative = take({"-", "+"}) == "-";
    if (rest_.empty() || rest_[0].text.size() > 9 ||
        !std::ranges::all_of(rest_[0].text, is_digit)) {
      unexpected("a whole number of cells");
    }
    return parse_integer(next().text) * (is_negative ? -1 : 1);
  }

  Index left_to_right(Symbols symbols, Rule part) {
    Index result = (this->*part)();
    while (const auto symbol = take(symbols)) result = apply(*symbol, {result, (this->*part)()});
    return result;
  }

  /// Applies a rule one level deeper. All recursion goes through here, which limits its depth.
  Index nested(Rule rule) {
    if (++depth_ > most_nesting)
      refuse(fmt::format("the expression is nested more than {} deep", most_nesting));
    const Index result = (this->*rule)();
    --depth_;
    return result;
  }

  Index apply(std::string_view name, std::vector<Index> operands) {
    return add({.operation = find_operation(name), .operands = std::move(operands)});
  }

  Index add(Term term) {
    if (terms_.size() == most_terms)
      refuse(fmt::format("the expression has more than {} terms", most_terms));
    terms_.push_back(std::move(term));
    return terms_.size() - 1;
  }

  const Token& next() { return std::exchange(rest_, rest_.subspan(1))[0]; }

  std::optional<std::string_view> take(Symbols symbols) {
    if (rest_.empty() || std::ranges::count(symbols, rest_[0].text) == 0) return std::nullopt;
    return next().text;
  }

  void expect(std::string_view symbol) {
    if (!take({symbol})) unexpected(fmt::format("'{}'", symbol));
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    refuse(rest_.empty() ? fmt::format("the expression ends where {} should be", wanted)
                         : fmt::format("expected {}, not '{}'", wanted, rest_[0].text));
  }

  [[noreturn]] void refuse(const std::string& message) const {
    throw ExpressionError(message, rest_.empty() ? std::nullopt : std::optional(rest_[0].offset));
  }

  Tokens rest_;
  bool has_cells_;
  std::vector<Term>& terms_;
  int depth_ = 0;
};

Expression::Expression(Tokens tokens, bool has_cells) { Parser(tokens, has_cells, terms_).parse(); }

std::vector<std::string> Expression::names() const {
  std::vector<std::string> names;
  for (const Term& term : terms_) {
    if (!term.name.empty()) names.push_back(term.name);
  }
  return names;
}

double Expression::evaluate(const Lookup& value_of) const {
  std::vector<double> values;
  for (const Term& term : terms_) {
    if (term.operation == nullptr) {
      values.push_back(term.name.empty() ? term.number : value_of(term.name));
      continue;
    }
    std::array<double, 3> operands{};
    std::ranges::transform(term.operands, operands.begin(),
                           [&](std::size_t index) { return values[index]; });
    values.push_back(term.operation->evaluate(operands[0], operands[1], operands[2]));
  }
  return values.back();
}

}  // namespace rasterproc
