#include "kernel/generate.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "kernel/checked_reads.hpp"
#include "kernel/embedded.hpp"
#include "kernel/scope.hpp"

namespace rasterproc {
namespace {

using Kind = Argument::Kind;

std::string prelude(std::string_view name) {
  const auto files = prelude_files();
  return fmt::format("#line 1 \"<rasterproc>/{}.cl\"\n{}", name,
                     std::ranges::find(files, name, &EmbeddedFile::name)->text);
}

/// What --check puts before a kernel of either form.
std::string check_prelude(const Call& call) {
  return fmt::format("#define RP_HALO ((int2)({}, {}))\n{}", call.halo.x, call.halo.y,
                     prelude("check"));
}

Argument number_argument(const Call& call, const std::string& name, PixelType type) {
  const double value = call.values.at(name);
  if (!holds(type, value)) {
    fail(ErrorKind::usage, "{}: {} does not fit the kernel's {}", name, call.texts.at(name),
         to_string(type));
  }
  return {.kind = Kind::number, .type = type, .value = value};
}

bool mentions_type(Tokens tokens, std::string_view scalar) {
  return std::ranges::any_of(tokens, [scalar](const Token& token) {
    return token.text.starts_with(scalar) &&
           std::ranges::all_of(token.text.substr(scalar.size()), is_digit);
  });
}

/// The source with 0.5f turned to 0.5, and every column where it was.
std::string with_double_literals(std::string source, Tokens tokens) {
  for (const Token& token : tokens) {
    const std::string text = lower_case(token.text);
    const bool is_hex_integer = text.starts_with("0x") && text.find('p') == std::string::npos;
    if (token.kind == Token::Kind::number && text.ends_with('f') && !is_hex_integer) {
      source[token.offset + text.size() - 1] = ' ';
    }
  }
  return source;
}

/// The lists from which prelude/pixel.cl builds the entry point.
std::string pixel_lists(const Call& call, Program& program, PixelType real) {
  const KernelInfo& info = call.file->info;
  std::string inputs = "#define RP_INPUTS(EACH)";
  for (std::size_t i = 0; i < info.inputs.size(); ++i) {
    inputs += fmt::format(" EACH({}, {})", i, info.inputs[i].missing_ok);
    program.arguments.push_back({.kind = Kind::read_plane, .index = i});
  }
  std::string written = "#define RP_WRITTEN(EACH)";
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    written += fmt::format(" EACH({})", info.outputs[call.outputs[i]].name);
    program.arguments.push_back({.kind = Kind::write_plane, .index = i});
  }
  std::string outputs = "#define RP_OUTPUTS(EACH)";
  for (const KernelOutput& output : info.outputs) outputs += fmt::format(" EACH({})", output.name);
  std::string floats = "#define RP_FLOATS(EACH)";
  for (const Parameter& parameter : info.parameters) {
    if (parameter.type != ParameterType::real) continue;
    floats += fmt::format(" EACH({})", parameter.name);
    program.arguments.push_back(number_argument(call, parameter.name, real));
  }
  program.arguments.push_back({.kind = Kind::cell_sizes});
  program.arguments.push_back({.kind = Kind::placement});
  program.arguments.push_back({.kind = Kind::frame_width});
  return fmt::format("{}\n{}\n{}\n{}\n#define RP_FIRST_OUTPUT rp_output_{}\n", inputs, written,
                     outputs, floats, info.outputs[0].name);
}

Program pixel_program(const Call& call, const Target& target) {
  const KernelInfo& info = call.file->info;
  const std::string& source = call.file->source.text();
  const Tokens tokens = call.file->source.tokens();
  const bool is_double = target.precision == Precision::float64;

  Program program{prelude("common"), "", "rp_main", {}, false, target.item_per_row};
  std::string& text = program.source;
  text +=
      fmt::format("#define RP_DOUBLE {:d}\n#define RP_IMAGES {:d}\n#define RP_ITEM_PER_ROW {:d}\n",
                  is_double, target.storage == Storage::image, target.item_per_row);
  text += pixel_lists(call, program, is_double ? PixelType::float64 : PixelType::float32);
  if (target.checks_reach) {
    text += check_prelude(call);
    program.arguments.push_back({.kind = Kind::reach_record});
  }
  text += prelude("pixel");
  if (target.inline_maths) text += prelude("maths");
  text += constants_in_scope(call, "real", [](const Parameter& parameter) {
    return parameter.type != ParameterType::real;
  });
  for (std::size_t i = 0; i < info.inputs.size(); ++i) {
    text += fmt::format("#undef {0}\n#define {0}(rp_dx, rp_dy) RP_READ({1}, rp_dx, rp_dy)\n",
                        info.inputs[i].name, i);
  }

  // OpenCL finds fmax(a float, a double) ambiguous. So that one source serves both precisions, a
  // literal is a real however it is spelt, unless the file speaks of the other type itself.
  if (!is_double && !mentions_type(tokens, "double")) {
    program.options = "-cl-single-precision-constant";
  }
  text +=
      is_double && !mentions_type(tokens, "float") ? with_double_literals(source, tokens) : source;
  return program;
}

/// Where an output goes among the planes that the pass writes.
std::size_t plane_of_output(const Call& call, std::size_t output) {
  const auto chosen = std::ranges::find(call.outputs, output);
  if (chosen != call.outputs.end()) return static_cast<std::size_t>(chosen - call.outputs.begin());
  const auto chosen_later =
      std::ranges::count_if(call.outputs, [=](auto other) { return other > output; });
  return output + static_cast<std::size_t>(chosen_later);
}

std::vector<Argument> plain_arguments(const Call& call) {
  std::vector<Argument> arguments;
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  for (const Signature::Argument& argument : call.file->plain->arguments) {
    if (argument.kind == Signature::Argument::Kind::input) {
      arguments.push_back({.kind = Kind::read_plane, .index = inputs++});
    } else if (argument.kind == Signature::Argument::Kind::output) {
      arguments.push_back({.kind = Kind::write_plane, .index = plane_of_output(call, outputs++)});
    } else if (argument.is_frame_size()) {
      const Kind kind = argument.name == "width" ? Kind::frame_width : Kind::frame_height;
      arguments.push_back({.kind = kind, .type = argument.type});
    } else {
      arguments.push_back(number_argument(call, argument.name, argument.type));
    }
  }
  return arguments;
}

Program plain_program(const Call& call, const Target& target) {
  const Signature& signature = *call.file->plain;
  const std::string& source = call.file->source.text();
  const Tokens tokens = call.file->source.tokens();

  std::string text = prelude("common");
  // Only where it is used, since the driver then compiles once more for each tile size.
  if (mentions(tokens, "get_global_size") || mentions(tokens, "get_num_groups")) {
    text += fmt::format("#define RP_FRAME_WIDTH {}\n#define RP_FRAME_HEIGHT {}\n",
                        target.frame.width, target.frame.height);
  }
  text += prelude("plain");
  std::vector<Argument> arguments = plain_arguments(call);
  if (target.checks_reach) {
    text += fmt::format("#define RP_SHARES_READS {:d}\n#define RP_INTERPOLATES {:d}\n{}",
                        call.file->uses_local_memory(), mentions(tokens, "CLK_FILTER_LINEAR"),
                        check_prelude(call));
    arguments.push_back({.kind = Kind::reach_record});
  }
  if (call.file->header) {
    text += constants_in_scope(call, "float", [&](const Parameter& parameter) {
      return std::ranges::count(signature.arguments, parameter.name, &Signature::Argument::name) ==
             0;
    });
  }
  text += target.checks_reach ? with_checked_reads(*call.file) : source;
  return {text, "", signature.entry, arguments, true};
}

}  // namespace

std::size_t planes_written(const Call& call) {
  return call.file->plain ? call.file->info.outputs.size() : call.outputs.size();
}

std::string in_users_terms(std::string log, Precision precision) {
  const auto says = [&log](std::string_view text) { return log.find(text) != std::string::npos; };
  if (says("undeclared identifier 'rp_")) {
    log += "\nA function that reads an input must take PIXEL, and be called with PIXEL_ARGS.";
  } else {
    log = replaced(replaced(log, "'rp_constant_", "'"), "'rp_", "'");
  }
  if (precision == Precision::float64 && says("ambiguous")) {
    log += "\nHere real is double. Write real for float, or give --precision single.";
  }
  return log;
}

Program generate(const Call& call, const Target& target) {
  return call.file->plain ? plain_program(call, target) : pixel_program(call, target);
}

}  // namespace rasterproc
