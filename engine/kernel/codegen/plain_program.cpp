#include <algorithm>
#include <map>
#include <set>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "kernel/codegen/preludes.hpp"

namespace rasterproc {
namespace {

struct ImageFunctions {
  std::set<std::string_view> names;
  std::set<std::size_t> declared_at;  ///< The offsets of their names where they are declared.
};

/// Finds the functions that take an image. Only a declaration has a type between its brackets.
ImageFunctions functions_with_images(Tokens code) {
  ImageFunctions functions;
  for (std::size_t i = 0; i + 1 < code.size(); ++i) {
    if (code[i] == "{") i = closing_bracket(code, i);
    if (i + 1 >= code.size() || !code[i].is_name() || code[i + 1] != "(") continue;
    if (mentions(code.subspan(i, closing_bracket(code, i + 1) - i), "image2d_t")) {
      functions.names.insert(code[i].text);
      functions.declared_at.insert(code[i].offset);
    }
  }
  return functions;
}

/// A plain kernel's source with every read_imagef turned to rp_read_imagef (see prelude/check.cl).
/// Each function that takes an image gains a last argument `rp_reach`. Line numbers do not change.
std::string with_checked_reads(const KernelFile& file) {
  const std::string& source = file.source.text();
  const Tokens tokens = file.source.tokens();
  if (file.uses.normalized_coordinates) {
    fail(ErrorKind::usage, "`--check` cannot follow the normalized coordinates of {}; leave it out",
         file.info.name);
  }
  ImageFunctions functions = functions_with_images(file.code);
  functions.names.insert("read_imagef");
  for (const Tokens line : directives_in(tokens)) {
    if (line.size() == 4 && line[1] == "define" && functions.names.contains(line[3].text))
      functions.names.insert(line[2].text);
  }

  std::multimap<std::size_t, std::string_view> insertions;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i] == "read_imagef") insertions.emplace(tokens[i].offset, "rp_");
    if (tokens[i + 1] != "(" || !functions.names.contains(tokens[i].text)) continue;
    const std::size_t close = closing_bracket(tokens, i + 1);
    if (close == tokens.size()) continue;
    const bool declares = functions.declared_at.contains(tokens[i].offset);
    insertions.emplace(tokens[close].offset, declares ? ", global int* rp_reach" : ", rp_reach");
  }

  std::string result;
  std::size_t copied = 0;
  for (const auto& [offset, text] : insertions) {
    result.append(source, copied, offset - copied).append(text);
    copied = offset;
  }
  return result.append(source, copied);
}

using Kind = Argument::Kind;

/// Where an output goes among the planes that the pass writes.
std::size_t plane_of_output(const BoundKernel& bound, std::size_t output) {
  const auto chosen = std::ranges::find(bound.outputs, output);
  if (chosen != bound.outputs.end())
    return static_cast<std::size_t>(chosen - bound.outputs.begin());
  const auto chosen_later =
      std::ranges::count_if(bound.outputs, [=](auto other) { return other > output; });
  return output + static_cast<std::size_t>(chosen_later);
}

std::vector<Argument> plain_arguments(const BoundKernel& bound) {
  std::vector<Argument> arguments;
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  for (const Signature::Argument& argument : bound.file->plain->arguments) {
    if (argument.kind == Signature::Argument::Kind::input) {
      arguments.push_back({.kind = Kind::read_plane, .index = inputs++});
    } else if (argument.kind == Signature::Argument::Kind::output) {
      arguments.push_back({.kind = Kind::write_plane, .index = plane_of_output(bound, outputs++)});
    } else if (argument.is_frame_size()) {
      const Kind kind = argument.name == "width" ? Kind::frame_width : Kind::frame_height;
      arguments.push_back({.kind = kind, .type = argument.type});
    } else {
      arguments.push_back(number_argument(bound, argument.name, argument.type));
    }
  }
  return arguments;
}

}  // namespace

Program plain_program(const BoundKernel& bound, const Target& target) {
  const Signature& signature = *bound.file->plain;
  const KernelUses& uses = bound.file->uses;

  std::string text = prelude("common");
  // The frame's size is defined only if used, since the driver then recompiles for each tile size.
  if (uses.frame_size) {
    text += fmt::format("#define RP_FRAME_WIDTH {}\n#define RP_FRAME_HEIGHT {}\n",
                        target.frame.width, target.frame.height);
  }
  text += prelude("plain");
  std::vector<Argument> arguments = plain_arguments(bound);
  if (target.reach_record) {
    text += fmt::format("#define RP_SHARES_READS {:d}\n#define RP_INTERPOLATES {:d}\n{}",
                        uses.local_memory, uses.linear_filter, check_prelude(bound, target));
    arguments.push_back({.kind = Kind::reach_record});
  }
  if (bound.file->header) text += constants_in_scope(bound, "float", names_of(signature.arguments));
  text += target.reach_record ? with_checked_reads(*bound.file) : bound.file->source.text();
  return {text, "", signature.entry, arguments, true};
}

}  // namespace rasterproc
