#pragma once

// The programs that run a kernel in the plain form.
//
// An image of one channel is a plane. Any other input or output is *staged*: its cells are in a
// table, which a pass fills from planes before the kernel runs, or drains into planes after it.
// The kernel's pass reads and writes only the planes that are not staged, and its tables are the
// kernel's matrices and then the staged arguments, all in the order of the signature.

#include <optional>
#include <vector>

#include "kernel/codegen/generate.hpp"
#include "rasterproc/report.hpp"

namespace rasterproc {

Program plain_program(const BoundKernel& bound, const Target& target);

/// What each of the kernel's arguments receives, in words.
std::vector<Binding> bindings_of(const BoundKernel& bound);

/// An input or an output of a plain kernel whose cells are in a table.
struct Staged {
  Signature::Argument argument;
  int channels = 1;
  std::optional<double> nodata{};  ///< What stands for a missing cell in a buffer of integers.

  static bool is_needed(const Signature::Argument& argument, int channels) {
    return argument.is_buffer() || (argument.is_image && channels > 1);
  }

  [[nodiscard]] Table table() const;
  /// Copies the pass's planes to its table.
  [[nodiscard]] Program fill(const Target& target) const;
  /// Marks the cells of the pass's table missing, or sets them to 0 if nothing stands for that.
  [[nodiscard]] Program clear(const Target& target) const;
  /// Copies the pass's table to its planes, with the cells within `border` of the raster's edge
  /// missing.
  [[nodiscard]] Program drain(const Target& target, Halo border) const;
};

}  // namespace rasterproc
