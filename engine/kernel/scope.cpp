#include "kernel/scope.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"

namespace rasterproc {
namespace {

using Names = std::set<std::string_view>;

/// The names that an #if depends on, directly or through macros.
Names names_tested(const std::vector<Tokens>& directives) {
  Names names;
  std::size_t before = 0;
  do {
    before = names.size();
    for (const Tokens line : directives) {
      if (line.size() < 3) continue;
      const bool is_test = line[1].text.starts_with("if") || line[1] == "elif";
      if (!is_test && !(line[1] == "define" && names.contains(line[2].text))) continue;
      for (const Token& token : line.subspan(2)) names.insert(token.text);
    }
  } while (names.size() != before);
  return names;
}

bool asks_if_defined(Tokens line, std::string_view name) {
  for (std::size_t i = 2; i < line.size(); ++i) {
    const std::string_view before = line[line[i - 1] == "(" ? i - 2 : i - 1].text;
    if (line[i] == name && (before == "ifdef" || before == "ifndef" || before == "defined"))
      return true;
  }
  return false;
}

/// The preprocessor would take the wrong branch for these, and say nothing.
void check_tests(const KernelFile& file, const std::vector<Tokens>& directives,
                 const Names& tested) {
  for (const Parameter& parameter : file.info.parameters) {
    const bool is_real =
        parameter.type == ParameterType::real || parameter.type == ParameterType::distance;
    if (is_real && tested.contains(parameter.name)) {
      fail(ErrorKind::kernel, "{}: #if cannot test '{}', which is not a whole number; use if ()",
           file.info.name, parameter.name);
    }
    for (const Tokens line : directives) {
      if (parameter.type == ParameterType::boolean && asks_if_defined(line, parameter.name)) {
        fail(ErrorKind::kernel, "{}: '{}' is always defined, as 0 or 1; test it with #if",
             file.source.locate(line[0].offset), parameter.name);
      }
    }
  }
}

/// Whether the name might follow a dot, as `x` does in `cell_size.x`.
bool is_vector_component(std::string_view name) {
  const bool numbered = name.size() > 1 && name[0] == 's' && name[1] >= '0' && name[1] <= '9';
  return numbered || name.find_first_not_of("xyzw") == std::string_view::npos || name == "lo" ||
         name == "hi" || name == "even" || name == "odd";
}

/// A constant is declared, not defined as a macro, so that the kernel's own variables and arguments
/// may have its name. It is declared under another name, so that it may have that of a function of
/// OpenCL, such as `step`.
std::string declare(const std::string& name, const std::string& before, const std::string& after) {
  if (is_vector_component(name)) return before + name + after + "\n";
  return fmt::format("{1}rp_constant_{0}{2}\n#undef {0}\n#define {0} rp_constant_{0}\n", name,
                     before, after);
}

std::string declare_integer(const std::string& name, double value, const Names& tested) {
  if (!holds(PixelType::int32, value)) {
    fail(ErrorKind::usage, "{}: {} does not fit the kernel's int32", name, value);
  }
  const auto number = static_cast<std::int32_t>(value);
  // To `#if`, anything but a macro is silently 0.
  if (tested.contains(name)) {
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

std::string constants_in_scope(const Call& call, std::string_view real,
                               const std::function<bool(const Parameter&)>& is_constant) {
  const std::vector<Parameter>& parameters = call.file->info.parameters;
  const std::vector<Tokens> directives = directives_in(call.file->source.tokens());
  const Names tested = names_tested(directives);
  check_tests(*call.file, directives, tested);
  std::string text =
      fmt::format("#define HALO_X {}\n#define HALO_Y {}\n", call.halo.x, call.halo.y);
  for (const Parameter& parameter : parameters) {
    for (const auto& [name, value] : choice_constants(parameter)) {
      if (std::ranges::count(parameters, name, &Parameter::name) == 0) {
        text += declare_integer(name, value, tested);
      }
    }
    if (!is_constant(parameter)) continue;
    const double value = call.values.at(parameter.name);
    const bool is_real =
        parameter.type == ParameterType::real || parameter.type == ParameterType::distance;
    text += is_real ? declare_real(parameter.name, value, real)
                    : declare_integer(parameter.name, value, tested);
  }
  return text;
}

}  // namespace rasterproc
