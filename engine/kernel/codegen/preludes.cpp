#include "kernel/codegen/preludes.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "kernel/source/embedded.hpp"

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

bool is_real(const Parameter& parameter) {
  return is_passed_at_run_time(parameter.type) || parameter.type == ParameterType::distance;
}

/// Refuses #if on a real and #ifdef on a bool, for which the wrong branch would be taken silently.
void check_tests(const KernelFile& file, const std::vector<Tokens>& directives,
                 const Names& tested) {
  const auto check_real = [&](const std::string& name) {
    if (!tested.contains(name)) return;
    fail(ErrorKind::kernel, "{}: #if cannot test '{}', which is not a whole number; use if ()",
         file.info.name, name);
  };
  for (const Header::Let& let : file.header->lets) {
    if (!let.is_integer) check_real(let.name);
  }
  for (const Parameter& parameter : file.info.parameters) {
    if (is_real(parameter)) check_real(parameter.name);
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
  const bool numbered = name.size() > 1 && name[0] == 's' && is_digit(name[1]);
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
  return declare(name, fmt::format("constant {} ", real),
                 fmt::format(" = {};", real_literal(value)));
}

/// Whether the file declares or defines something of its own by that name.
bool is_declared(Tokens tokens, std::string_view name) {
  std::size_t enum_end = 0;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i] == "{" &&
        mentions(tokens.subspan(i - std::min<std::size_t>(i, 2), std::min<std::size_t>(i, 2)),
                 "enum"))
      enum_end = closing_bracket(tokens, i);
    if (tokens[i] != name) continue;
    const Token& before = tokens[i - 1];
    const bool is_typed = before.text.starts_with("real") || before.text.starts_with("float") ||
                          before == "int" || before == "double";
    if (is_typed || before == "define" || (i < enum_end && (before == "{" || before == ",")))
      return true;
  }
  return false;
}

/// Declares only the ground's constants that the kernel uses and does not define itself, so that a
/// kernel that uses none is the same program for every raster.
std::string ground_constants(const BoundKernel& bound, std::string_view real) {
  const KernelFile& file = *bound.file;
  const auto is_wanted = [&](const std::string& name) {
    return file.uses.ground && mentions(file.source.tokens(), name) &&
           !is_declared(file.source.tokens(), name) && !bound.values.contains(name) &&
           std::ranges::count(file.info.inputs, name, &KernelInput::name) == 0;
  };
  std::string text;
  const Orientation& orientation = bound.ground.orientation;
  for (const auto& [name, axis] :
       {std::pair("grid_right", orientation.right), {"grid_down", orientation.down}}) {
    if (!is_wanted(name)) continue;
    if (bound.is_on_true_ground() && bound.ground.has_true_north) {
      text += fmt::format("#define {0} (rp_here.rp_{0})\n", name);
      continue;
    }
    text += declare(
        name, fmt::format("constant {}2 ", real),
        fmt::format(" = ({}2)({}, {});", real, real_literal(axis[0]), real_literal(axis[1])));
  }
  if (is_wanted("metres_per_unit"))
    text += declare_real("metres_per_unit", bound.ground.unit_metres, real);
  return text;
}

}  // namespace

std::string prelude(std::string_view name) {
  const auto files = prelude_files();
  return fmt::format("#line 1 \"<rasterproc>/{}.cl\"\n{}", name,
                     std::ranges::find(files, name, &EmbeddedFile::name)->text);
}

std::string planes_prelude(const Target& target) {
  return fmt::format(
      "{}#define RP_DOUBLE {:d}\n#define RP_IMAGES {:d}\n#define RP_ITEM_PER_ROW {:d}\n{}",
      prelude("common"), target.precision == Precision::float64, target.storage == Storage::image,
      target.item_per_row, prelude("planes"));
}

std::string check_prelude(const BoundKernel& bound, const Target& target) {
  return fmt::format("#define RP_HALO ((int2)({}, {}))\n#define RP_RECORD {}\n{}", bound.halo.x,
                     bound.halo.y, target.reach_record.value(), prelude("check"));
}

Argument number_argument(const BoundKernel& bound, const std::string& name, PixelType type) {
  const double value = bound.values.at(name);
  if (!holds(type, value)) {
    fail(ErrorKind::usage, "{}: {} does not fit the kernel's {}", name, value, to_string(type));
  }
  return {.kind = Argument::Kind::number, .type = type, .value = value};
}

std::string constants_in_scope(const BoundKernel& bound, std::string_view real,
                               const std::vector<std::string>& arguments) {
  const std::vector<Tokens> directives = directives_in(bound.file->source.tokens());
  const Names tested = names_tested(directives);
  check_tests(*bound.file, directives, tested);

  Names reals;
  // Facts such as the raster's sides are for formulas, so that one program serves every raster.
  std::vector<std::string> own = arguments;
  own.insert(own.end(), bound.file->header->facts.begin(), bound.file->header->facts.end());
  for (const Parameter& parameter : bound.file->info.parameters) {
    if (is_real(parameter)) reals.insert(parameter.name);
    // A station's place is for formulas too.
    if (parameter.type == ParameterType::weather)
      std::ranges::copy(numbers_of(parameter), std::back_inserter(own));
    if (parameter.type == ParameterType::distance && bound.file->header->takes_any_grid) {
      for (const char* suffix : {"_x", "_y", "_metres"})
        reals.insert(bound.values.find(parameter.name + suffix)->first);
    }
    for (const ChoiceConstant& choice : choice_constants(parameter)) {
      const bool is_parameter = bound.texts.contains(choice.name);
      if (!is_parameter && is_declared(bound.file->source.tokens(), choice.name))
        own.push_back(choice.name);
    }
  }
  for (const Header::Let& let : bound.file->header->lets) {
    if (!let.is_integer) reals.insert(let.name);
  }
  std::string text =
      fmt::format("#define HALO_X {}\n#define HALO_Y {}\n", bound.halo.x, bound.halo.y);
  for (const auto& [name, value] : bound.values) {
    if (std::ranges::count(own, name) > 0) continue;
    text += reals.contains(name) ? declare_real(name, value, real)
                                 : declare_integer(name, value, tested);
  }
  return text + ground_constants(bound, real);
}

}  // namespace rasterproc
