#include "kernel/expression.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {
namespace {

using Operation = double (*)(double, double, double);

struct Function {
  std::string_view name;
  std::size_t operands;
  Operation operation;
};

struct Operator {
  std::string_view name;
  int precedence;
  Operation operation;
};

constexpr double truth(bool value) { return value ? 1 : 0; }

constexpr std::array functions{
    Function{"abs", 1, [](double a, double, double) { return std::abs(a); }},
    Function{"ceil", 1, [](double a, double, double) { return std::ceil(a); }},
    Function{"floor", 1, [](double a, double, double) { return std::floor(a); }},
    Function{"round", 1, [](double a, double, double) { return std::round(a); }},
    Function{"sqrt", 1, [](double a, double, double) { return std::sqrt(a); }},
    Function{"min", 2, [](double a, double b, double) { return std::min(a, b); }},
    Function{"max", 2, [](double a, double b, double) { return std::max(a, b); }},
    Function{"pow", 2, [](double a, double b, double) { return std::pow(a, b); }},
};

constexpr std::array operators{
    Operator{"||", 1, [](double a, double b, double) { return truth(a != 0 || b != 0); }},
    Operator{"&&", 2, [](double a, double b, double) { return truth(a != 0 && b != 0); }},
    Operator{"==", 3, [](double a, double b, double) { return truth(a == b); }},
    Operator{"!=", 3, [](double a, double b, double) { return truth(a != b); }},
    Operator{"<", 4, [](double a, double b, double) { return truth(a < b); }},
    Operator{"<=", 4, [](double a, double b, double) { return truth(a <= b); }},
    Operator{">", 4, [](double a, double b, double) { return truth(a > b); }},
    Operator{">=", 4, [](double a, double b, double) { return truth(a >= b); }},
    Operator{"+", 5, [](double a, double b, double) { return a + b; }},
    Operator{"-", 5, [](double a, double b, double) { return a - b; }},
    Operator{"*", 6, [](double a, double b, double) { return a * b; }},
    Operator{"/", 6, [](double a, double b, double) { return a / b; }},
    Operator{"%", 6, [](double a, double b, double) { return std::fmod(a, b); }},
};

/// Bounds the parser's recursion, which takes at least one token for each level.
constexpr std::size_t most_tokens = 1000;

}  // namespace

class Expression::Parser {
 public:
  Parser(Tokens tokens, std::vector<Term>& terms) : rest_(tokens), terms_(terms) {}

  void whole() {
    if (rest_.size() > most_tokens) {
      fail(ErrorKind::kernel, "the expression is longer than {} tokens", most_tokens);
    }
    conditional();
    if (!rest_.empty()) unexpected("an operator");
  }

 private:
  void conditional() {
    binary(1);
    if (!take("?")) return;
    conditional();
    expect(":");
    conditional();
    apply(3, [](double test, double a, double b) { return test != 0 ? a : b; });
  }

  void binary(int least_precedence) {
    operand();
    while (!rest_.empty()) {
      const auto* found = std::ranges::find(operators, rest_[0].text, &Operator::name);
      if (found == operators.end() || found->precedence < least_precedence) return;
      next();
      binary(found->precedence + 1);
      apply(2, found->operation);
    }
  }

  void operand() {
    if (take("-")) {
      operand();
      apply(1, [](double a, double, double) { return -a; });
    } else if (take("!")) {
      operand();
      apply(1, [](double a, double, double) { return truth(a == 0); });
    } else if (take("(")) {
      conditional();
      expect(")");
    } else if (!rest_.empty() && rest_[0].kind == Token::Kind::number) {
      const std::string_view text = next().text;  // C's suffixes are allowed, and mean nothing
      terms_.push_back(
          {.number = parse_number(text.substr(0, text.find_last_not_of("fFuUlL") + 1))});
    } else if (!rest_.empty() && rest_[0].is_name()) {
      name_or_call(next().text);
    } else {
      unexpected("a number or a name");
    }
  }

  void name_or_call(std::string_view name) {
    if (!take("(")) {
      terms_.push_back({.name = std::string(name)});
      return;
    }
    const auto* found = std::ranges::find(functions, name, &Function::name);
    if (found == functions.end()) {
      fail(ErrorKind::kernel, "unknown function '{}'; {}", name,
           suggestion(name, names_of(functions)));
    }
    for (std::size_t i = 0; i < found->operands; ++i) {
      if (i > 0) expect(",");
      conditional();
    }
    expect(")");
    apply(found->operands, found->operation);
  }

  void apply(std::size_t operands, Operation operation) {
    terms_.push_back({.operands = operands, .operation = operation});
  }

  const Token& next() {
    const Token& token = rest_[0];
    rest_ = rest_.subspan(1);
    return token;
  }

  bool take(std::string_view symbol) {
    if (rest_.empty() || rest_[0] != symbol) return false;
    next();
    return true;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) unexpected(fmt::format("'{}'", symbol));
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (rest_.empty()) fail(ErrorKind::kernel, "the expression ends where {} should be", wanted);
    fail(ErrorKind::kernel, "expected {}, not '{}'", wanted, rest_[0].text);
  }

  Tokens rest_;
  std::vector<Term>& terms_;
};

Expression::Expression(Tokens tokens) { Parser(tokens, terms_).whole(); }

std::vector<std::string> Expression::names() const {
  std::vector<std::string> names;
  for (const Term& term : terms_) {
    if (!term.name.empty()) names.push_back(term.name);
  }
  return names;
}

double Expression::evaluate(const Lookup& value_of) const {
  std::vector<double> stack;
  for (const Term& term : terms_) {
    if (term.operation == nullptr) {
      stack.push_back(term.name.empty() ? term.number : value_of(term.name));
      continue;
    }
    std::array<double, 3> operands{};
    for (std::size_t i = term.operands; i-- > 0; stack.pop_back()) operands.at(i) = stack.back();
    stack.push_back(term.operation(operands[0], operands[1], operands[2]));
  }
  return stack.back();
}

}  // namespace rasterproc
