#include "kernel/expression/expression.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <utility>

#include "core/fail.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

/// A function of any number of arguments, and the primitive that combines two of them.
struct Reduction {
  std::string_view name;
  std::string_view primitive;
  bool skips_missing = false;
};

constexpr auto reductions = std::to_array<Reduction>({
    {"min", "min"},
    {"minimum", "min"},
    {"max", "max"},
    {"maximum", "max"},
    {"sum", "+"},
    {"mean", "+"},
    {"nanmin", "fmin", true},
    {"nanmax", "fmax", true},
    {"nansum", "<sum of valid>", true},
    {"nanmean", "<sum of valid>", true},
    {"coalesce", "<first valid>", true},
});

std::vector<std::string> all_function_names() {
  std::vector<std::string> names = function_names();
  std::ranges::copy(names_of(reductions), std::back_inserter(names));
  names.insert(names.end(), {"isin", "stretch", "rgb"});
  return names;
}

bool is_function(std::string_view name) {
  static const std::vector<std::string> names = all_function_names();
  return find_primitive(name) != nullptr || std::ranges::count(names, name) > 0;
}

/// A literal such as 0xFF or 0b101. Nothing for any other text.
std::optional<double> bit_pattern(std::string_view text) {
  const std::string prefix = lower_case(text.substr(0, 2));
  if (prefix != "0x" && prefix != "0b") return std::nullopt;
  std::uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data() + 2, end, value, prefix == "0x" ? 16 : 2);
  if (status != std::errc() || stop != end) return std::nullopt;
  return static_cast<double>(value);
}

constexpr std::size_t most_terms = 5000;
constexpr int most_nesting = 200;

}  // namespace

bool is_reserved_in_expressions(std::string_view name) {
  constexpr std::array words{"pi", "nan", "inf", "and", "or", "not", "np", "numpy"};
  const bool is_capital = name.size() == 1 && name[0] >= 'A' && name[0] <= 'Z';
  return is_capital || std::ranges::count(words, name) > 0 || is_function(name);
}

/// A recursive-descent parser. Each rule adds terms, and returns the index of its result's term.
class Expression::Parser {
 public:
  Parser(Tokens tokens, bool is_calc, Expression& parsed)
      : rest_(tokens), is_calc_(is_calc), parsed_(parsed) {}

  void parse() {
    while (is_calc_ && rest_.size() > 1 && rest_[0].is_name() && rest_[1] == "=") statement();
    results();
    if (is_calc_ && rest_.size() == 1) take({";"});
    if (rest_.empty()) return;
    if (rest_[0] == "=") refuse("there is no '='; write '=='");
    if (rest_[0] == ",") refuse("expected an operator, not ','; write decimals with a point");
    unexpected("an operator");
  }

 private:
  using Index = std::size_t;
  using Rule = Index (Parser::*)();
  using Symbols = std::initializer_list<std::string_view>;

  void statement() {
    if (is_reserved_in_expressions(rest_[0].text)) {
      refuse(fmt::format("'{}' cannot be given a value; choose another name, or compare with '=='",
                         rest_[0].text));
    }
    const std::string_view name = next().text;
    next();
    const Index value = conditional();
    if (!take({";"})) unexpected("';' and then the result");
    statements_[name] = value;
  }

  void results() {
    parsed_.is_picture_ = is_calc_ && take({"rgb"});
    if (parsed_.is_picture_) {
      for (const char* before : {"(", ",", ","}) {
        expect(before);
        result();
      }
      expect(")");
    } else if (is_calc_ && take({"["})) {
      do result();
      while (take({","}));
      expect("]");
    } else {
      result();
    }
  }

  void result() {
    const Tokens before = rest_;
    const Index term = conditional();
    const bool is_name = before.size() == rest_.size() + 1 && before[0].is_name();
    parsed_.results_.push_back({term, std::string(is_name ? before[0].text : "")});
  }

  Index conditional() {
    Index test = conjunction();
    while (take_logical("||", "or")) test = apply("||", {test, conjunction()});
    if (!take({"?"})) return test;
    const Index yes = nested(&Parser::conditional);
    expect(":");
    return apply("where", {test, yes, nested(&Parser::conditional)});
  }

  Index conjunction() {
    Index all = negation();
    while (take_logical("&&", "and")) all = apply("&&", {all, negation()});
    return all;
  }

  Index negation() {
    return take_logical("!", "not") ? apply("!", {nested(&Parser::negation)}) : comparison();
  }

  /// `a < b < c` is `a < b && b < c`.
  Index comparison() {
    std::optional<Token> bit_operator;
    Index left = bit_union(bit_operator);
    std::optional<Index> all;
    while (const auto symbol = take({"==", "!=", "<", "<=", ">", ">="})) {
      const Index right = bit_union(bit_operator);
      const Index test = apply(*symbol, {std::exchange(left, right), right});
      all = all ? apply("&&", {*all, test}) : test;
    }
    // Python and C disagree on what `a > 0 & b > 0` means, and its writer often means neither.
    if (all && bit_operator) {
      throw ExpressionError(
          fmt::format("a comparison beside '{0}' needs brackets, as in (A > 0) {0} (B > 0) or "
                      "(A {0} 8) == 8",
                      bit_operator->text),
          bit_operator->offset);
    }
    return all.value_or(left);
  }

  /// Reads operands between `|` and `&`, and leaves the last such operator in `met`.
  Index bit_union(std::optional<Token>& met) {
    const auto joined_by = [&](std::string_view symbol, const auto& part) {
      Index result = part();
      while (!rest_.empty() && rest_[0] == symbol) {
        met = next();
        result = apply(symbol, {result, part()});
      }
      return result;
    };
    return joined_by("|", [&] { return joined_by("&", [&] { return shift(); }); });
  }

  Index shift() { return left_to_right({"<<", ">>"}, &Parser::sum); }
  Index sum() { return left_to_right({"+", "-"}, &Parser::product); }
  Index product() { return left_to_right({"*", "/", "//", "%"}, &Parser::signed_power); }

  Index signed_power() {
    if (take({"+"})) return nested(&Parser::signed_power);
    if (take({"-"})) return apply("negate", {nested(&Parser::signed_power)});
    if (take({"~"})) return apply("~", {nested(&Parser::signed_power)});
    const Index base = operand();
    while (are_next({".", "astype"})) conversion();
    return take({"**", "^"}) ? apply("pow", {base, nested(&Parser::signed_power)}) : base;
  }

  /// Passes over NumPy's `.astype(float)`, since every value is a float already.
  void conversion() {
    rest_ = rest_.subspan(2);
    expect("(");
    skip_numpy_prefix();
    if (rest_.empty() || rest_[0].text.find("float") == std::string_view::npos)
      refuse("astype takes only float; to round, write trunc(...), and choose a type with `--ot`");
    next();
    expect(")");
  }

  void skip_numpy_prefix() {
    if (are_next({"np", "."}) || are_next({"numpy", "."})) rest_ = rest_.subspan(2);
  }

  Index operand() {
    if (take({"("})) {
      const Index inner = nested(&Parser::conditional);
      expect(")");
      return inner;
    }
    if (!rest_.empty() && rest_[0].kind == Token::Kind::number) return add({.number = number()});
    skip_numpy_prefix();
    if (rest_.empty() || !rest_[0].is_name()) unexpected("a number or a name");
    const std::string_view name = rest_[0].text;
    if (are_next({name, "("}) && !is_neighbour_next()) return call();
    if (is_calc_ && is_function(name))
      refuse(fmt::format("'{0}' is a function; write {0}(...)", name));
    if (!statements_.contains(name)) return variable();
    if (are_next({name, "("}))
      refuse("a statement's value has no neighbours; make it a step of its own, with `--as`");
    return statements_.at(next().text);
  }

  /// Whether a name with brackets is an input with a neighbour's offsets, and not a function.
  [[nodiscard]] bool is_neighbour_next() const {
    if (!is_calc_ || is_function(rest_[0].text)) return false;
    const Tokens inside = rest_.subspan(2, closing_bracket(rest_, 1) - 2);
    return rest_[0].text.size() == 1 ||
           (mentions(inside, ",") && std::ranges::none_of(inside, &Token::is_name));
  }

  Index variable() {
    Term term{.name = std::string(rest_[0].text), .offset = next().offset};
    if (is_calc_ && !are_next({".", "astype"}) && take({"."})) {
      if (rest_.empty() || !rest_[0].is_name()) unexpected("the name of an output");
      term.name += fmt::format(".{}", next().text);
    }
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
    const bool is_only_a_statistic = is_calc_ && !is_function(name) && statistic_of_function(name);
    if (!is_function(name) && !is_only_a_statistic) {
      std::vector<std::string> known = all_function_names();
      if (is_calc_) known.insert(known.end(), {"std", "median", "count", "percentile"});
      refuse(fmt::format("unknown function '{}'; {}", name, suggestion(name, known)));
    }
    if (name == "rgb") refuse("rgb(...) can only be the whole result");
    rest_ = rest_.subspan(2);
    const auto reduction = std::ranges::find(reductions, name, &Reduction::name);
    Index result = 0;
    if (is_only_a_statistic) {
      result = statistic(name, nested(&Parser::conditional));
    } else if (reduction != reductions.end()) {
      result = reduce(*reduction, any_arguments());
    } else if (name == "isin") {
      result = membership();
    } else if (name == "stretch") {
      result = stretch(arguments(3));
    } else {
      result = apply(name, arguments(find_primitive(name)->operands));
    }
    expect(")");
    return result;
  }

  std::vector<Index> arguments(std::size_t count) {
    std::vector<Index> all;
    while (all.size() < count) {
      if (!all.empty()) expect(",");
      all.push_back(nested(&Parser::conditional));
    }
    return all;
  }

  /// Reads one argument or more. They may stand in square brackets, as NumPy wants them.
  std::vector<Index> any_arguments() {
    const bool is_list = take({"["}).has_value();
    std::vector<Index> all;
    do all.push_back(nested(&Parser::conditional));
    while (take({","}));
    if (is_list) expect("]");
    return all;
  }

  Index reduce(const Reduction& reduction, std::vector<Index> values) {
    if (values.size() == 1 && !is_calc_) expect(",");
    if (values.size() == 1 && statistic_of_function(reduction.name))
      return statistic(reduction.name, values[0]);
    const auto to_each = [&](std::string_view primitive) {
      for (Index& value : values) value = apply(primitive, {value});
    };
    if (reduction.skips_missing) to_each("<argument>");
    Index result = fold(reduction.primitive, values);
    if (reduction.name == "mean")
      result = apply("/", {result, add({.number = static_cast<double>(values.size())})});
    if (reduction.name == "nanmean") {
      to_each("<is valid>");
      result = apply("/", {result, fold("+", values)});
    }
    return reduction.skips_missing ? apply("<of valid arguments>", {result}) : result;
  }

  /// Reads what follows the first argument of a statistic of the whole raster.
  Index statistic(std::string_view name, Index argument) {
    constexpr std::ptrdiff_t most_statistics = 32;
    constexpr int most_rounds = 4;
    Statistic wanted = statistic_of_function(name).value();
    if (name.ends_with("percentile")) {
      expect(",");
      if (rest_.empty() || rest_[0].kind != Token::Kind::number)
        unexpected("a number from 0 to 100");
      wanted.percent = number();
      if (wanted.percent > 100) refuse("a percentile is from 0 to 100");
    }
    if (are_next({","}))
      refuse(
          fmt::format("{}() is of the whole raster, and takes one value; for each cell of several "
                      "rasters there is the kernel 'series'",
                      name));
    const Index term = add({.statistic = wanted, .argument = argument});
    const auto is_statistic = [](const Term& each) { return each.statistic.has_value(); };
    if (std::ranges::count_if(parsed_.terms_, is_statistic) > most_statistics ||
        rounds_[term] > most_rounds)
      refuse(fmt::format("an expression may have {} statistics, {} within each other",
                         most_statistics, most_rounds));
    return term;
  }

  Index fold(std::string_view primitive, const std::vector<Index>& values) {
    Index result = values[0];
    for (std::size_t i = 1; i < values.size(); ++i) result = apply(primitive, {result, values[i]});
    return result;
  }

  Index membership() {
    const Index value = nested(&Parser::conditional);
    expect(",");
    std::vector<Index> tests = any_arguments();
    for (Index& test : tests) test = apply("==", {value, test});
    return fold("||", tests);
  }

  Index stretch(const std::vector<Index>& value_low_high) {
    const Index above = apply("-", {value_low_high[0], value_low_high[1]});
    const Index span = apply("-", {value_low_high[2], value_low_high[1]});
    return apply("clamp", {apply("/", {above, span}), add({.number = 0}), add({.number = 1})});
  }

  /// Reads a number. C's suffixes are allowed and ignored.
  double number() {
    const std::string_view text = rest_[0].text;
    double value = 0;
    try {
      const std::optional<double> bits = bit_pattern(text);
      value = bits ? *bits : parse_number(text.substr(0, text.find_last_not_of("fFuUlL") + 1));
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
    return add({.primitive = find_primitive(name), .operands = std::move(operands)});
  }

  Index add(Term term) {
    std::vector<Term>& terms = parsed_.terms_;
    if (terms.size() == most_terms)
      refuse(fmt::format("the expression has more than {} terms", most_terms));
    int rounds = term.statistic ? rounds_[term.argument] + 1 : 0;
    for (const Index operand : term.operands) rounds = std::max(rounds, rounds_[operand]);
    rounds_.push_back(rounds);
    terms.push_back(std::move(term));
    return terms.size() - 1;
  }

  const Token& next() { return std::exchange(rest_, rest_.subspan(1))[0]; }

  std::optional<std::string_view> take(Symbols symbols) {
    if (rest_.empty() || std::ranges::count(symbols, rest_[0].text) == 0) return std::nullopt;
    return next().text;
  }

  bool take_logical(std::string_view symbol, std::string_view word) {
    return take({symbol}) || (is_calc_ && take({word}));
  }

  [[nodiscard]] bool are_next(Symbols symbols) const {
    return rest_.size() >= symbols.size() &&
           std::equal(symbols.begin(), symbols.end(), rest_.begin());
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
  bool is_calc_;
  Expression& parsed_;
  std::map<std::string_view, Index> statements_;
  std::vector<int> rounds_;  ///< For each term, how many statistics must be taken in turn for it.
  int depth_ = 0;
};

Expression::Expression(Tokens tokens, bool is_calc) { Parser(tokens, is_calc, *this).parse(); }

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
    if (term.primitive == nullptr) {
      values.push_back(term.name.empty() ? term.number : value_of(term.name));
      continue;
    }
    std::array<double, 3> operands{};
    std::ranges::transform(term.operands, operands.begin(),
                           [&](std::size_t index) { return values[index]; });
    values.push_back(term.primitive->evaluate(operands[0], operands[1], operands[2]));
  }
  return values[results_[0].term];
}

}  // namespace rasterproc
