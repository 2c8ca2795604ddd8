#include "kernel/expression/operations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/text.hpp"

namespace rasterproc {
namespace {

constexpr double truth(bool value) { return value ? 1 : 0; }

/// With the sign of `b`, as in Python.
double floored_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

#define RP_OPERATION(name, operands, value, code)                                                  \
  (Operation{name, operands,                                                                       \
             [](double a, [[maybe_unused]] double b, [[maybe_unused]] double c) { return value; }, \
             code})
#define RP_OF_ONE(name) RP_OPERATION(#name, 1, std::name(a), #name "({0})")
#define RP_OF_TWO(name) RP_OPERATION(#name, 2, std::name(a, b), #name "({0}, {1})")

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
    RP_OPERATION("sign", 1, truth(a > 0) - truth(a < 0) + 0 * a, "({0} > 0) - ({0} < 0) + 0 * {0}"),
    RP_OPERATION("degrees", 1, a * 180 / std::numbers::pi, "degrees({0})"),
    RP_OPERATION("radians", 1, a * std::numbers::pi / 180, "radians({0})"),
    RP_OF_TWO(fmin), RP_OF_TWO(fmax),
    RP_OF_ONE(floor), RP_OF_ONE(ceil), RP_OF_ONE(round), RP_OF_ONE(trunc),
    RP_OF_ONE(sqrt), RP_OF_ONE(cbrt), RP_OF_TWO(pow), RP_OF_TWO(hypot),
    RP_OF_ONE(exp), RP_OF_ONE(exp2), RP_OF_ONE(expm1),
    RP_OF_ONE(log), RP_OF_ONE(log2), RP_OF_ONE(log10), RP_OF_ONE(log1p),
    RP_OF_ONE(sin), RP_OF_ONE(cos), RP_OF_ONE(tan),
    RP_OF_ONE(asin), RP_OF_ONE(acos), RP_OF_ONE(atan), RP_OF_TWO(atan2),
    RP_OF_ONE(sinh), RP_OF_ONE(cosh), RP_OF_ONE(tanh),
};

constexpr std::array<std::pair<std::string_view, std::string_view>, 14> other_names{{
    {"absolute", "abs"}, {"fabs", "abs"}, {"minimum", "min"}, {"maximum", "max"}, {"clip", "clamp"},
    {"power", "pow"}, {"arcsin", "asin"}, {"arccos", "acos"}, {"arctan", "atan"}, {"arctan2", "atan2"},
    {"logical_and", "&&"}, {"logical_or", "||"}, {"logical_not", "!"}, {"mod", "%"},
}};
// clang-format on

#undef RP_OF_TWO
#undef RP_OF_ONE
#undef RP_OPERATION

}  // namespace

const Operation* find_operation(std::string_view name) {
  for (const auto& [other, ours] : other_names) {
    if (name == other) name = ours;
  }
  const auto* found = std::ranges::find(operations, name, &Operation::name);
  return found == operations.end() ? nullptr : found;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names = names_of(operations);
  std::erase_if(names, [](const std::string& name) { return !is_name(name) || name == "negate"; });
  return names;
}

}  // namespace rasterproc
