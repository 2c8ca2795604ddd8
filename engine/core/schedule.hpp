#pragma once

// What the device does to every tile: a list of passes over planes.

#include <cstddef>
#include <string>
#include <vector>

#include "rasterproc/geometry.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

/// What the engine passes for one argument of a kernel function.
struct Argument {
  enum class Kind {
    read_plane,    ///< The pass's `reads[index]`.
    write_plane,   ///< The pass's `writes[index]`.
    cell_sizes,    ///< A real2 for each row of the frame.
    reach_record,  ///< Two ints: see kernel/prelude/check.cl.
    placement,     ///< An int8 that says where the launch is: see kernel/prelude/pixel.cl.
    frame_width,   ///< As an integer of `type`.
    frame_height,  ///< Likewise.
    number,        ///< `value`, as `type`.
  };

  Kind kind = Kind::number;
  std::size_t index = 0;
  PixelType type = PixelType::int32;
  double value = 0;
};

/// A complete OpenCL program, and how to call it.
struct Program {
  std::string source;
  std::string options;
  std::string entry;
  std::vector<Argument> arguments;
  /// Whether the kernel takes its global id as coordinates in the frame. Its launches then start
  /// on a multiple of the work-group, with a global offset.
  bool uses_global_id = false;
  /// Whether a work-item loops over a whole row, so that a launch is one item wide.
  bool item_per_row = false;
};

/// One launch for each tile.
struct Pass {
  Program program;
  std::vector<std::size_t> reads;  ///< Planes, by number.
  std::vector<std::size_t> writes;
  Halo halo;    ///< How far it reads from a cell that it computes.
  Halo margin;  ///< How far round the tile it computes, for the sake of later passes.
};

/// A plane holds a `real` for each cell of a tile and its surroundings. The first `inputs` planes
/// come from the host, the last `outputs` go back to it, and those between stay on the device.
struct Schedule {
  std::size_t inputs = 0;
  std::size_t intermediates = 0;
  std::size_t outputs = 0;
  std::vector<Pass> passes;
  Storage storage = Storage::buffer;
  Precision precision = Precision::float32;
  Size raster;  ///< The whole raster's size, which kernels see whatever the window.

  [[nodiscard]] std::size_t planes() const { return inputs + intermediates + outputs; }
};

}  // namespace rasterproc
