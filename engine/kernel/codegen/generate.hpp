#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/bound_kernel.hpp"
#include "schedule/schedule.hpp"

namespace rasterproc {

/// What a program is generated for.
struct Target {
  Storage storage = Storage::buffer;
  Precision precision = Precision::float32;
  /// Replace library calls that would keep a CPU's compiler from vectorising.
  bool inline_maths = false;
  bool item_per_row = false;  ///< See Program::row_step.
  /// With bounds checks: the kernel's place in Schedule::checked.
  std::optional<std::size_t> reach_record{};
  /// The padded tile's size, once it is planned. Few programs depend on it.
  Size frame{1, 1};
};

/// Each reads the call's inputs, and then the layers of all its passes.
struct Programs {
  /// One for each pass that runs, which writes its layers, and one that writes the outputs.
  std::vector<Program> passes;
  std::optional<Program> setup{};
};

/// Only names that the header parser accepted and numbers reach the text.
Programs generate(const BoundKernel& bound, const Target& target);

/// Copies a plane between two steps, and leaves it as the host would if it had come from a file:
/// NaN for what is not finite, and the cells outside the raster by the edge rule.
Program edge_program(Edge edge, const Target& target);

/// How many planes the call's last program writes: the chosen outputs first, in their order, and
/// then those that a plain kernel writes although nobody wants them.
std::size_t planes_written(const BoundKernel& bound);

/// A compiler's log without the preludes' own names, and with advice on the usual mistakes.
std::string in_users_terms(std::string log, Precision precision);

}  // namespace rasterproc
