#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "kernel/codegen/checked_reads.hpp"
#include "kernel/codegen/preludes.hpp"
#include "kernel/codegen/scope.hpp"

namespace rasterproc {
namespace {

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
  const std::string& source = bound.file->source.text();
  const KernelUses& uses = bound.file->uses;

  std::string text = prelude("common");
  // Only where it is used, since the driver then compiles once more for each tile size.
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
  text += target.reach_record ? with_checked_reads(*bound.file) : source;
  return {text, "", signature.entry, arguments, true};
}

}  // namespace rasterproc
