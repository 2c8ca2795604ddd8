// What the device does to every tile: a list of passes over planes.

#pragma once

#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "core/bytes.hpp"
#include "rasterproc/geometry.hpp"
#include "rasterproc/types.hpp"
#include "schedule/tile_table.hpp"

namespace rasterproc {

/// What the engine passes for one argument of a kernel function.
struct Argument {
  enum class Kind {
    read_plane,    ///< The pass's `reads[index]`.
    write_plane,   ///< The pass's `writes[index]`.
    table,         ///< The pass's `tables[index]`.
    cell_sizes,    ///< A real2 for each row of the frame.
    reach_record,  ///< Two ints for each of Schedule::checked: see kernel/codegen/prelude/check.cl.
    placement,     ///< An int8 that says where the launch is: see kernel/codegen/prelude/planes.cl.
    frame_width,   ///< The frame's width, as an integer of `type`.
    frame_height,  ///< The frame's height, as an integer of `type`.
    frame_cells,   ///< The frame's number of cells, as an integer of `type`.
    number,        ///< `value`, as `type`.
    sampler,       ///< Nearest, clamped to the edge, and in cells.
    local_memory,  ///< `index` bytes of it.
    scratch,       ///< Program::scratch_bytes for each work-group of the launch.
  };

  Kind kind = Kind::number;
  std::size_t index = 0;
  PixelType type = PixelType::int32;
  double value = 0;

  /// Compares `value` by its bits, since a kernel can tell 0 from -0.
  bool operator==(const Argument& other) const {
    return kind == other.kind && index == other.index && type == other.type &&
           std::bit_cast<std::uint64_t>(value) == std::bit_cast<std::uint64_t>(other.value);
  }
};

/// A complete OpenCL program, and how to call one kernel of it.
struct Program {
  std::string source;
  std::string options;
  std::string entry;
  std::vector<Argument> arguments;
  /// Whether the kernel takes its global id as coordinates in the frame. Its launches then start
  /// on a multiple of the work-group, with a global offset.
  bool uses_global_id = false;
  /// How many cells a work-item takes at a time if it loops over a row or a patch: see
  /// PassShape::items_for. It is 0 if each work-item computes one cell.
  int row_step = 0;
  /// If not 0, each work-group computes whole squares of this side, as many as fall to it.
  std::int64_t block_side = 0;
  std::uint64_t scratch_bytes = 0;  ///< The device memory that each such group works in.

  bool operator==(const Program&) const = default;
};

/// Numbers on the device that passes look up, a stack's layers, or a plain kernel's cells in the
/// form that it takes.
struct Table {
  /// What has `bytes` of its own: the whole table, or each row or each cell of the frame.
  enum class Shape { fixed, per_row, per_cell, rgba_image };

  std::uint64_t bytes = 0;
  Shape shape = Shape::fixed;
  Buffer contents{};  ///< Empty if a pass or its `setup` fills the table.
  /// If set, each slot has a table of its own that the host fills, and `bytes` is that of a real.
  std::optional<TileTable> of_tile{};

  /// How many times `bytes` the table takes.
  [[nodiscard]] std::int64_t repeats(Size frame) const {
    if (of_tile) return of_tile->entries(frame);
    if (shape == Shape::fixed) return 1;
    return shape == Shape::per_row ? frame.height : frame.area();
  }

  bool operator==(const Table&) const = default;
};

/// One kernel launch that every tile goes through.
struct Pass {
  Program program;
  std::vector<std::size_t> reads{};  ///< The numbers of the planes that the pass reads.
  std::vector<std::size_t> writes{};
  Halo halo{};    ///< How far it reads from a cell that it computes.
  Halo margin{};  ///< How far round the tile it computes, for the sake of later passes.
  std::vector<std::size_t> tables{};
  /// Fills `tables`: once, or if they are per row, with a work-item for each row of each tile.
  std::optional<Program> setup{};
  /// Whether it only fills in what lies outside the raster, in a copy of a plane or in the plane
  /// itself. For a tile that is
  /// far from there it is left out, and later passes read the original.
  bool is_only_for_edge = false;

  bool operator==(const Pass&) const = default;
};

/// A plane holds a `real` for each cell of a tile and its surroundings. The first `inputs` planes
/// come from the host, the last `outputs` go back to it, and those between stay on the device.
struct Schedule {
  /// A kernel that runs with bounds checks.
  struct Checked {
    std::string name;
    Halo halo;
    bool has_header = false;
    bool has_passes = false;

    bool operator==(const Checked&) const = default;
  };

  std::size_t inputs = 0;
  std::size_t intermediates = 0;
  std::size_t outputs = 0;
  std::vector<Pass> passes;
  std::vector<Table> tables;
  std::vector<Checked> checked;
  Storage input_storage = Storage::buffer;
  Storage storage = Storage::buffer;  ///< That of all other planes.
  Precision precision = Precision::float32;
  Size raster;  ///< The whole raster's size, which kernels see whatever the window.
  /// A schedule without passes needs no device. This is the input plane that each result then is.
  std::vector<std::size_t> copied{};
};

}  // namespace rasterproc
