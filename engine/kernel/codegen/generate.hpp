#pragma once

// Turns a bound kernel into complete OpenCL programs.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernel/bound_kernel.hpp"
#include "schedule/schedule.hpp"

namespace rasterproc {

struct InputType {
  bool is_float32 = false;  ///< Whether it compares with a constant in single precision.
  bool is_truth = false;    ///< Whether it is 0 or 1, as the result of a comparison.

  bool operator<(const InputType& other) const {
    return std::pair(is_float32, is_truth) < std::pair(other.is_float32, other.is_truth);
  }
};

/// The device's and the job's choices that a generated program depends on.
struct Target {
  Storage storage = Storage::buffer;  ///< That of the planes which kernels read and write.
  /// That in which tiles arrive. If it differs, a first pass copies them: see unpack_program().
  Storage input_storage = storage;
  Precision precision = Precision::float32;
  /// A CPU gets maths and loops that its compiler can vectorise, and one worker for each block.
  bool is_cpu = false;
  bool item_per_row = false;  ///< See Program::row_step.
  /// The kernel's index in Schedule::checked, if it runs with bounds checks.
  std::optional<std::size_t> reach_record{};
  /// The padded tile's size, once it is planned. Few programs depend on it.
  Size frame{1, 1};
  /// One for each input of a kernel that asks for their types. Empty for any other.
  std::vector<InputType> input_types{};
};

/// A bound kernel's programs. Each reads the kernel's inputs, the outputs of the kernels that it
/// uses, and the layers of its passes. It takes the kernel's tables, one for each stack, one for
/// each input that has levels, and that of places.
struct Programs {
  /// One for each pass that runs, which writes its layers, and one that writes the outputs. For a
  /// plain kernel, see plain_program.hpp.
  std::vector<Program> passes;
  std::optional<Program> setup{};
};

/// Besides the kernel's source, only numbers and names that the header parser accepted are emitted.
Programs generate(const BoundKernel& bound, const Target& target);

/// The program that copies a plane between two steps, and leaves it as if it had come from a file:
/// NaN for what is not finite, and outside the raster what `edge` gives, at the sides unless it
/// `wraps`.
Program edge_program(Edge edge, bool wraps, const Target& target);
/// The one that fills only the cells outside the raster, in the buffer that it reads.
Program outside_program(Edge edge, bool wraps, const Target& target);

/// The program that copies an input from its image to a buffer.
Program unpack_program();

/// How many planes the program of gather_program() reads. Unused ones may repeat.
constexpr std::size_t planes_per_gather = 8;

/// The program that copies `count` planes into the table of a stack of `layers`, from `first` on.
Program gather_program(std::size_t first, std::size_t count, std::size_t layers,
                       const Target& target);

/// A compiler's log without the preludes' own names, and with advice on the usual mistakes.
std::string in_users_terms(std::string log, Precision precision);

}  // namespace rasterproc
