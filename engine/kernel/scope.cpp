#include "kernel/scope.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"

namespace rasterproc {
namespace {

bool is_tested_by_preprocessor(Tokens tokens, std::string_view name) {
  return std::ranges::any_of(directives_in(tokens), [name](Tokens line) {
    return line.size() > 2 && (line[1] == "if" || line[1] == "elif") && mentions(line, name);
  });
}

/// Whether the name might follow a dot, as `x` does in `cell_size.x`.
bool is_vector_component(std::string_view name) {
  const bool numbered = name.size() > 1 && name[0] == 's' && name[1] >= '0' && name[1] <= '9';
  return numbered || name.find_first_not_of("xyzw") == name.npos || name == "lo" || name == "hi" ||
         name == "even" || name == "odd";
}

/// A constant is declared, not defined as a macro, so that the kernel's own variables and arguments
/// may have its name. It is declared under another name, so that it may have that of a function of
/// OpenCL, such as `step`.
std::string declare(const std::string& name, const std::string& before, const std::string& after) {
  if (is_vector_component(name)) return before + name + after + "\n";
  return fmt::format("{1}rp_constant_{0}{2}\n#undef {0}\n#define {0} rp_constant_{0}\n", name,
                     before, after);
}

std::string declare_integer(const std::string& name, double value, Tokens tokens) {
  if (!holds(PixelType::int32, value)) {
    fail(ErrorKind::usage, "{}: {} does not fit the kernel's int32", name, value);
  }
  const auto number = static_cast<std::int32_t>(value);
  // To `#if`, anything but a macro is silently 0.
  if (is_tested_by_preprocessor(tokens, name)) {
    return fmt::format("#undef {0}\n#define {0} ({1})\n", name, number);
  }
  return declare(name, "enum { ", fmt::format(" = {} }};", number));
}

std::string declare_real(const std::string& name, double value, std::string_view real) {
  std::string literal = fmt::format("{:#.17g}", value);
  if (std::isnan(value)) literal = "NAN";
  if (std::isinf(value)) literal = value > 0 ? "INFINITY" : "-INFINITY";
  return declare(name, fmt::format("constant {} ", real), fmt::format(" = {};", literal));
}

}  // namespace

std::string constants_in_scope(const Call& call, Tokens tokens, std::string_view real,
                               const std::function<bool(const Parameter&)>& is_constant) {
  const std::vector<Parameter>& parameters = call.file->info.parameters;
  std::string text =
      fmt::format("#define HALO_X {}\n#define HALO_Y {}\n", call.halo.x, call.halo.y);
  for (const Parameter& parameter : parameters) {
    for (const auto& [name, value] : choice_constants(parameter)) {
      if (std::ranges::count(parameters, name, &Parameter::name) == 0) {
        text += declare_integer(name, value, tokens);
      }
    }
    if (!is_constant(parameter)) continue;
    const double value = call.values.at(parameter.name);
    const bool is_real =
        parameter.type == ParameterType::real || parameter.type == ParameterType::distance;
    text += is_real ? declare_real(parameter.name, value, real)
                    : declare_integer(parameter.name, value, tokens);
  }
  return text;
}

}  // namespace rasterproc
