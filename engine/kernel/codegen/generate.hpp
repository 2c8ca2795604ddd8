#pragma once

// Turns a bound kernel into complete OpenCL programs.

#include <optional>
#include <string>
#include <vector>

#include "kernel/bound_kernel.hpp"
#include "schedule/schedule.hpp"

namespace rasterproc {

/// The device's and the job's choices that a generated program depends on.
struct Target {
  Storage storage = Storage::buffer;
  Precision precision = Precision::float32;
  /// Whether to replace the maths library's calls, which keep a CPU's compiler from vectorising.
  bool inline_maths = false;
  bool item_per_row = false;  ///< See Program::row_step.
  /// The kernel's index in Schedule::checked, if it runs with bounds checks.
  std::optional<std::size_t> reach_record{};
  /// The padded tile's size, once it is planned. Few programs depend on it.
  Size frame{1, 1};
  /// For an expression in double precision, a bit for each input that compares as Float32.
  std::uint32_t float32_inputs = 0;
};

/// A bound kernel's programs. Each reads the kernel's inputs, and then the layers of its passes.
struct Programs {
  /// One for each pass that runs, which writes its layers, and one that writes the outputs. For a
  /// plain kernel, see plain_program.hpp.
  std::vector<Program> passes;
  std::optional<Program> setup{};
};

/// Besides the kernel's source, only numbers and names that the header parser accepted are emitted.
Programs generate(const BoundKernel& bound, const Target& target);

/// The program that copies a plane between two steps, and leaves it as if it had come from a file:
/// NaN for what is not finite, and the cells outside the raster as `reader` expects them.
Program edge_program(const BoundKernel& reader, const Target& target);

/// A compiler's log without the preludes' own names, and with advice on the usual mistakes.
std::string in_users_terms(std::string log, Precision precision);

}  // namespace rasterproc
