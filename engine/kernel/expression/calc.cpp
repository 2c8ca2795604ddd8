#include "kernel/expression/calc.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "kernel/expression/expression.hpp"

namespace rasterproc {
namespace {

using Term = Expression::Term;

constexpr std::string_view remainder_function = R"(
static inline real floored_remainder(real a, real b) {
  const real rest = fmod(a, b);
  return (rest != 0) & ((rest < 0) != (b < 0)) ? rest + b : rest;
}
)";

bool is_input(const Term& term) {
  return term.name.size() == 1 && term.name[0] >= 'A' && term.name[0] <= 'Z';
}

/// Refuses `//` and `/*`, which the tokenizer would take for comments that hide the rest.
void refuse_comments(std::string_view text) {
  if (const std::size_t at = text.find("//"); at != std::string_view::npos) {
    throw ExpressionError("there is no '//'; write floor(a / b)", at);
  }
  if (const std::size_t at = text.find("/*"); at != std::string_view::npos) {
    throw ExpressionError("expected a number or a name, not '*'", at + 1);
  }
}

std::string code_of_name(const Term& term) {
  if (std::max(std::abs(term.neighbour.x), std::abs(term.neighbour.y)) > most_halo_cells) {
    throw ExpressionError(fmt::format("a neighbour may be {} cells away", most_halo_cells),
                          term.offset);
  }
  if (is_input(term))
    return fmt::format("{}({}, {})", term.name, term.neighbour.x, term.neighbour.y);
  if (term.name == "nan") return "NAN";
  if (term.name == "pi") return real_literal(std::numbers::pi);
  const bool is_function = find_operation(term.name) != nullptr;
  throw ExpressionError(
      is_function
          ? fmt::format("'{0}' is a function; write {0}(...)", term.name)
          : fmt::format(
                "unknown name '{}'; the inputs are A, B and so on, and the constants pi and nan",
                term.name),
      term.offset);
}

bool is_one_of(const Term& term, std::initializer_list<std::string_view> operations) {
  return term.operation != nullptr && std::ranges::count(operations, term.operation->name) > 0;
}

bool is_comparison(const Term& term) { return is_one_of(term, {"==", "!=", "<", "<=", ">", ">="}); }

bool is_constant(const Term& term, const std::vector<Term>& terms) {
  const auto is_too = [&](std::size_t operand) { return is_constant(terms[operand], terms); };
  return !is_input(term) && std::ranges::all_of(term.operands, is_too);
}

/// The cast for both sides of a comparison, if `term` is a constant and `other` has an input's
/// digits. Else a Float32 cell that holds 0.3 would exceed 0.3 in double precision, and not in
/// single.
std::string cast_to_compare(const Term& term, const Term& other, const std::vector<Term>& terms) {
  if (is_one_of(other, {"abs", "negate", "min", "max", "fmin", "fmax"})) {
    const Term& first = terms[other.operands.front()];
    const Term& last = terms[other.operands.back()];
    if (is_constant(first, terms)) return cast_to_compare(term, last, terms);
    if (&first == &last || is_constant(last, terms)) return cast_to_compare(term, first, terms);
  }
  return is_input(other) && is_constant(term, terms) ? fmt::format("(rp_type_{})", other.name) : "";
}

std::string code_of(const Term& term, const std::vector<Term>& terms) {
  if (term.operation == nullptr)
    return term.name.empty() ? real_literal(term.number) : code_of_name(term);
  std::array<std::string, 3> names;
  std::ranges::transform(term.operands, names.begin(),
                         [](std::size_t index) { return fmt::format("t{}", index); });
  for (std::size_t side = 0; side < 2 && is_comparison(term); ++side) {
    const std::string cast =
        cast_to_compare(terms[term.operands[side]], terms[term.operands[1 - side]], terms);
    for (std::string& name : names) name.insert(0, cast);
  }
  // pow() need not give a square or a root exactly, and is slow.
  const double exponent = term.operation->name == "pow" ? terms[term.operands[1]].number : 0;
  if (exponent == 0.5) return fmt::format("sqrt({})", names[0]);
  if (exponent == 2 || exponent == 3 || exponent == 4) {
    return join(std::vector(static_cast<std::size_t>(exponent), names[0]), " * ");
  }
  return fmt::format(fmt::runtime(term.operation->code), names[0], names[1], names[2]);
}

/// The inputs that stand anywhere within an isnan().
std::set<std::string> tested_inputs(const std::vector<Term>& terms) {
  std::set<std::string> names;
  std::vector<bool> is_tested(terms.size());
  for (std::size_t i = terms.size(); i-- > 0;) {
    const Term& term = terms[i];
    if (!is_tested[i] && (term.operation == nullptr || term.operation->name != "isnan")) continue;
    if (is_input(term)) names.insert(term.name);
    for (const std::size_t operand : term.operands) is_tested[operand] = true;
  }
  return names;
}

std::string translate(const std::vector<Term>& terms) {
  const std::set<std::string> tested = tested_inputs(terms);
  std::set<char> needs_centre;
  char last_input = 'A';
  Halo halo;
  std::string body;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const Term& term = terms[i];
    body += fmt::format("  const real t{} = {};\n", i, code_of(term, terms));
    if (!is_input(term)) continue;
    last_input = std::max(last_input, term.name[0]);
    halo = {std::max(halo.x, std::abs(term.neighbour.x)),
            std::max(halo.y, std::abs(term.neighbour.y))};
    if (tested.contains(term.name)) continue;
    if (term.neighbour == Point{}) {
      needs_centre.insert(term.name[0]);
    } else {
      body += fmt::format("  missing |= t{0} != t{0};\n", i);
    }
  }

  std::string source = "//! rasterproc 1\n";
  for (char input = 'A'; input <= last_input; ++input) {
    source +=
        fmt::format("//! input {}{}\n", input, needs_centre.contains(input) ? "" : " missing_ok");
  }
  return source + fmt::format(
                      "//! output result real\n//! halo {}, {}\n{}\nreal pixel(PIXEL) {{\n  int "
                      "missing = 0;\n{}"
                      "  return missing ? NAN : t{};\n}}\n",
                      halo.x, halo.y, remainder_function, body, terms.size() - 1);
}

/// The flow of a term, given those of the terms before it.
ClassFlow flow_of(const Term& term, const std::vector<ClassFlow>& flows) {
  if (is_input(term)) return {.passed_input = term.name[0] - 'A'};
  if (term.operation == nullptr)
    return {term.name.empty() ? term.number == std::round(term.number) : term.name == "nan"};
  if (is_comparison(term) || is_one_of(term, {"&&", "||", "!", "isnan"})) return {true};
  if (is_one_of(term, {"where"})) {
    const ClassFlow& yes = flows[term.operands[1]];
    const ClassFlow& no = flows[term.operands[2]];
    if (yes.makes_classes || no.makes_classes) return yes.makes_classes ? no : yes;
    return yes.passed_input == no.passed_input ? yes : ClassFlow{};
  }
  const auto is_class = [&](std::size_t operand) { return flows[operand].makes_classes; };
  return {is_one_of(term, {"+", "-", "*", "negate", "abs", "min", "max", "fmin", "fmax"}) &&
          std::ranges::all_of(term.operands, is_class)};
}

/// An excerpt of the text, and under it a caret at `offset`.
std::string pointing_at(std::string text, std::size_t offset) {
  std::ranges::replace_if(text, is_space, ' ');
  constexpr std::size_t context = 60;
  const std::size_t start = offset - std::min(offset, context);
  return fmt::format("  {}\n  {:>{}}", text.substr(start, 2 * context), '^', offset - start + 1);
}

}  // namespace

std::string calc_source(std::string_view text) {
  try {
    refuse_comments(text);
    return translate(Expression(tokenize(text), true).terms());
  } catch (const ExpressionError& error) {
    const std::size_t offset = error.offset.value_or(text.size());
    fail(ErrorKind::usage, "`--calc`, column {}: {}\n{}", offset + 1, error.what(),
         pointing_at(std::string(text), offset));
  }
}

ClassFlow class_flow(std::string_view text) {
  const Expression expression(tokenize(text), true);
  std::vector<ClassFlow> flows;
  for (const Term& term : expression.terms()) flows.push_back(flow_of(term, flows));
  return flows.back();
}

}  // namespace rasterproc
