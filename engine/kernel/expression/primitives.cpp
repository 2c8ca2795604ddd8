#include "kernel/expression/primitives.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/text.hpp"

namespace rasterproc {
namespace {

constexpr double truth(bool value) { return value ? 1 : 0; }

/// The remainder of a / b with the sign of `b`, as in Python.
double floored_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

bool is_whole(double value) { return value == std::trunc(value) && std::abs(value) < 0x1p63; }

double bitwise(double a, double b, const auto& combine) {
  if (!is_whole(a) || !is_whole(b)) return NAN;
  return static_cast<double>(combine(static_cast<std::int64_t>(a), static_cast<std::int64_t>(b)));
}

/// Shifts the bits of `a` to the left if `way` is 1, and to the right if it is -1.
double shifted(double a, double places, int way) {
  if (!is_whole(a) || !is_whole(places) || places < 0) return NAN;
  return std::floor(std::ldexp(a, way * static_cast<int>(std::min(places, 64.0))));
}

#define RP_PRIMITIVE(name, operands, value, code)                                                  \
  (Primitive{name, operands,                                                                       \
             [](double a, [[maybe_unused]] double b, [[maybe_unused]] double c) { return value; }, \
             code})
#define RP_UNARY(name) RP_PRIMITIVE(#name, 1, std::name(a), #name "({0})")
#define RP_BINARY(name) RP_PRIMITIVE(#name, 2, std::name(a, b), #name "({0}, {1})")

// clang-format off
constexpr std::array primitives{
    RP_PRIMITIVE("+", 2, a + b, "{0} + {1}"),
    RP_PRIMITIVE("-", 2, a - b, "{0} - {1}"),
    RP_PRIMITIVE("*", 2, a * b, "{0} * {1}"),
    RP_PRIMITIVE("/", 2, a / b, "{0} / {1}"),
    RP_PRIMITIVE("%", 2, floored_remainder(a, b), "floored_remainder({0}, {1})"),
    RP_PRIMITIVE("//", 2, std::round((a - floored_remainder(a, b)) / b), "round(({0} - floored_remainder({0}, {1})) / {1})"),
    RP_PRIMITIVE("&", 2, bitwise(a, b, std::bit_and()), "are_whole({0}, {1}) ? (real)(bits({0}) & bits({1})) : NAN"),
    RP_PRIMITIVE("|", 2, bitwise(a, b, std::bit_or()), "are_whole({0}, {1}) ? (real)(bits({0}) | bits({1})) : NAN"),
    RP_PRIMITIVE("bitwise_xor", 2, bitwise(a, b, std::bit_xor()), "are_whole({0}, {1}) ? (real)(bits({0}) ^ bits({1})) : NAN"),
    RP_PRIMITIVE("~", 1, is_whole(a) ? -1 - a : NAN, "are_whole({0}, 0) ? -1 - {0} : NAN"),
    RP_PRIMITIVE("<<", 2, shifted(a, b, 1), "are_whole({0}, {1}) & ({1} >= 0) ? {0} * (real)(1UL << places({1})) : NAN"),
    RP_PRIMITIVE(">>", 2, shifted(a, b, -1), "are_whole({0}, {1}) & ({1} >= 0) ? (real)(bits({0}) >> places({1})) : NAN"),
    RP_PRIMITIVE("<argument>", 1, std::isfinite(a) ? a : NAN, "fabs({0}) < INFINITY ? {0} : NAN"),
    RP_PRIMITIVE("<of valid arguments>", 1, a, "{0}"),
    RP_PRIMITIVE("<is valid>", 1, truth(!std::isnan(a)), "{0} == {0}"),
    RP_PRIMITIVE("<first valid>", 2, std::isnan(a) ? b : a, "{0} == {0} ? {0} : {1}"),
    RP_PRIMITIVE("<sum of valid>", 2, std::isnan(a) ? b : a + (std::isnan(b) ? 0 : b), "{0} != {0} ? {1} : {1} != {1} ? {0} : {0} + {1}"),
    RP_PRIMITIVE("negate", 1, -a, "-{0}"),
    RP_PRIMITIVE("==", 2, truth(a == b), "{0} == {1}"),
    RP_PRIMITIVE("!=", 2, truth(a != b), "{0} != {1}"),
    RP_PRIMITIVE("<", 2, truth(a < b), "{0} < {1}"),
    RP_PRIMITIVE("<=", 2, truth(a <= b), "{0} <= {1}"),
    RP_PRIMITIVE(">", 2, truth(a > b), "{0} > {1}"),
    RP_PRIMITIVE(">=", 2, truth(a >= b), "{0} >= {1}"),
    RP_PRIMITIVE("&&", 2, truth(a != 0 && b != 0), "({0} != 0) & ({1} != 0)"),
    RP_PRIMITIVE("||", 2, truth(a != 0 || b != 0), "({0} != 0) | ({1} != 0)"),
    RP_PRIMITIVE("!", 1, truth(a == 0), "{0} == 0"),
    RP_PRIMITIVE("where", 3, a != 0 ? b : c, "{0} != 0 ? {1} : {2}"),
    RP_PRIMITIVE("isnan", 1, truth(std::isnan(a)), "{0} != {0}"),
    RP_PRIMITIVE("<is not nan>", 1, truth(!std::isnan(a)), "{0} == {0}"),
    RP_PRIMITIVE("min", 2, a < b || std::isnan(a) ? a : b, "({0} < {1}) | ({0} != {0}) ? {0} : {1}"),
    RP_PRIMITIVE("max", 2, a > b || std::isnan(a) ? a : b, "({0} > {1}) | ({0} != {0}) ? {0} : {1}"),
    RP_PRIMITIVE("clamp", 3, a < b ? b : std::min(a, c), "{0} < {1} ? {1} : {0} > {2} ? {2} : {0}"),
    RP_PRIMITIVE("abs", 1, std::abs(a), "fabs({0})"),
    RP_PRIMITIVE("sign", 1, truth(a > 0) - truth(a < 0) + 0 * a, "({0} > 0) - ({0} < 0) + rp_zero * {0}"),
    RP_PRIMITIVE("degrees", 1, a * 180 / std::numbers::pi, "degrees({0})"),
    RP_PRIMITIVE("radians", 1, a * std::numbers::pi / 180, "radians({0})"),
    RP_BINARY(fmin), RP_BINARY(fmax),
    RP_UNARY(floor), RP_UNARY(ceil), RP_UNARY(round), RP_UNARY(trunc),
    RP_UNARY(sqrt), RP_UNARY(cbrt), RP_BINARY(pow), RP_BINARY(hypot),
    RP_UNARY(exp), RP_UNARY(exp2), RP_UNARY(expm1),
    RP_UNARY(log), RP_UNARY(log2), RP_UNARY(log10), RP_UNARY(log1p),
    RP_UNARY(sin), RP_UNARY(cos), RP_UNARY(tan),
    RP_UNARY(asin), RP_UNARY(acos), RP_UNARY(atan), RP_BINARY(atan2),
    RP_UNARY(sinh), RP_UNARY(cosh), RP_UNARY(tanh),
};

constexpr auto aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"absolute", "abs"}, {"fabs", "abs"}, {"minimum", "min"}, {"maximum", "max"}, {"clip", "clamp"},
    {"power", "pow"}, {"arcsin", "asin"}, {"arccos", "acos"}, {"arctan", "atan"}, {"arctan2", "atan2"},
    {"logical_and", "&&"}, {"logical_or", "||"}, {"logical_not", "!"}, {"mod", "%"},
    {"floor_divide", "//"}, {"bitwise_and", "&"}, {"bitwise_or", "|"}, {"bitwise_not", "~"},
    {"bitwise_invert", "~"}, {"invert", "~"}, {"bitwise_left_shift", "<<"}, {"left_shift", "<<"},
    {"bitwise_right_shift", ">>"}, {"right_shift", ">>"},
});
// clang-format on

#undef RP_BINARY
#undef RP_UNARY
#undef RP_PRIMITIVE

}  // namespace

const Primitive* find_primitive(std::string_view name) {
  for (const auto& [alias, canonical] : aliases) {
    if (name == alias) name = canonical;
  }
  const auto found = std::ranges::find(primitives, name, &Primitive::name);
  return found == primitives.end() ? nullptr : &*found;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names = names_of(primitives);
  std::erase_if(names, [](const std::string& name) { return !is_name(name) || name == "negate"; });
  return names;
}

}  // namespace rasterproc
