#include "kernel/codegen/generate.hpp"

#include "core/text.hpp"
#include "kernel/codegen/plain_program.hpp"
#include "kernel/codegen/preludes.hpp"

namespace rasterproc {

Programs generate(const BoundKernel& bound, const Target& target) {
  return bound.file->plain ? Programs{{plain_program(bound, target)}}
                           : pixel_programs(bound, target);
}

Program edge_program(Edge edge, bool wraps, const Target& target) {
  using Kind = Argument::Kind;
  return {.source = planes_prelude(target) + prelude("edge"),
          .options = "",
          .entry = "rp_edge",
          .arguments = {{Kind::read_plane},
                        {Kind::write_plane},
                        {Kind::placement},
                        {Kind::frame_width},
                        {.kind = Kind::number, .value = static_cast<double>(edge)},
                        {.kind = Kind::number, .value = wraps ? 1.0 : 0.0}},
          .row_step = target.item_per_row ? 1 : 0};
}

Program outside_program(Edge edge, bool wraps, const Target& target) {
  Program program = edge_program(edge, wraps, target);
  program.entry = "rp_outside";
  program.arguments.erase(program.arguments.begin() + 1);
  return program;
}

Program unpack_program() {
  using Kind = Argument::Kind;
  return {.source = prelude("common") + prelude("unpack"),
          .options = "",
          .entry = "rp_unpack",
          .arguments = {
              {Kind::read_plane}, {Kind::write_plane}, {Kind::placement}, {Kind::frame_width}}};
}

Program gather_program(std::size_t first, std::size_t count, std::size_t layers,
                       const Target& target) {
  using Kind = Argument::Kind;
  Program program{.source = planes_prelude(target) + prelude("gather"),
                  .options = "",
                  .entry = "rp_gather",
                  .arguments = {{Kind::table}, {Kind::placement}, {Kind::frame_width}},
                  .row_step = target.item_per_row ? 1 : 0};
  for (const std::size_t number : {first, count, layers})
    program.arguments.push_back({.kind = Kind::number, .value = static_cast<double>(number)});
  for (std::size_t i = 0; i < planes_per_gather; ++i)
    program.arguments.push_back({Kind::read_plane, i});
  return program;
}

std::string in_users_terms(std::string log, Precision precision) {
  const auto says = [&log](std::string_view text) { return log.find(text) != std::string::npos; };
  if (says("undeclared identifier 'rp_")) {
    log += "\nA function that reads an input must take PIXEL, and be called with PIXEL_ARGS.";
  } else {
    log = replaced(replaced(log, "'rp_constant_", "'"), "'rp_", "'");
  }
  if (precision == Precision::float64 && says("ambiguous")) {
    log += "\nHere real is double. Write real for float, or give `--precision single`.";
  }
  if (says("vector of 16")) {
    log +=
        "\nA reals may be a vector. Cast a number that stands for one, as in 'a > b ? (reals)1 : "
        "(reals)0'.";
  }
  return log;
}

}  // namespace rasterproc
