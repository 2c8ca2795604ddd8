// Sizes the tiles of an operation on the whole raster. Each thread has one tile at a time, and a
// queue of its own on the device.
#pragma once

#include <algorithm>

#include "budget/limits.hpp"
#include "core/rect.hpp"

namespace rasterproc {

/// The room that a thread's arrays on the device have, for tiles of up to that size.
struct TileArrays {
  static constexpr int most_lists = 16;
  static constexpr int most_planes = 16;

  /// The tile and a ring of cells round it, in whole words of eight cells.
  [[nodiscard]] std::size_t plane_cells() const {
    return static_cast<std::size_t>(round_up((tile.width + 2) * (tile.height + 2), 8));
  }
  /// Eight bytes for each cell of the ring, and at least an int for each value of a byte.
  [[nodiscard]] std::size_t list_bytes() const {
    return std::max<std::size_t>(kib, 16 * static_cast<std::size_t>(tile.width + tile.height + 2));
  }

  Size tile;
};

/// What a thread holds of the cells round those that it works on.
struct OperationWindow {
  Halo halo{};
  std::uint64_t block_bytes = 0;  ///< On the host, for each cell of a block with that halo.
  std::uint64_t tile_bytes = 0;   ///< On the host, for each cell of a tile with its ring.
  /// On the device, for each cell of a tile that has on two opposite sides the halo, and as many
  /// cells again as it is long.
  std::uint64_t strip_bytes = 0;
  std::uint64_t list_bytes = 0;  ///< On the device and on the host, whatever the tile.

  /// The most cells in such a strip.
  [[nodiscard]] std::int64_t strip_cells(Size tile) const {
    return std::max((tile.width + 2 * (tile.height + halo.x)) * tile.height,
                    (tile.height + 2 * (tile.width + halo.y)) * tile.width);
  }
};

/// What an operation needs, as plain numbers.
struct OperationLoad {
  Size raster;
  std::uint64_t border_bytes = 0;  ///< For each cell on the border of a tile.
  /// For each cell of a whole column of tiles, if a thread holds one on the device.
  std::uint64_t column_bytes = 0;
  /// For each cell, in all the stored results that any one of the job's sweeps reads.
  std::uint64_t stored_bytes = 0;
  std::uint64_t plane_bytes = 0;   ///< For each cell of a tile, in all its planes on the device.
  std::uint64_t widest_bytes = 0;  ///< The same in the widest of those.
  std::uint64_t state_bytes = 0;   ///< For each cell, in what a tile keeps between its visits.
  OperationWindow window{};
  bool reads_on_demand = false;  ///< Whether sweeps run while it holds its memory.

  [[nodiscard]] bool uses_device() const { return plane_bytes > 0; }
};

struct OperationBudget {
  Size tile;
  Size block;  ///< That of its results. A tile is made of whole blocks.
  int threads = 1;
  std::uint64_t array_bytes = 0;       ///< On the device, for each thread.
  std::uint64_t staging_bytes = 0;     ///< The same in pinned memory, through which a tile travels.
  std::uint64_t border_allowance = 0;  ///< What the borders take beyond this goes to the disk.
  std::uint64_t state_bytes = 0;       ///< Of one tile.
  std::int64_t held_states = 0;        ///< The tiles whose states fit in memory at once.
  std::uint64_t host_bytes = 0;        ///< The most memory that the operation holds.
  std::uint64_t device_bytes = 0;
};

/// The blocks of the operation's stores, which no device makes larger. Only the host's limits
/// matter. Throws a budget error if not even one thread fits.
Size plan_blocks(const Limits& limits, const OperationLoad& load, std::optional<Size> tile);

/// The most that the borders and the states put on the disk, with tiles of that size.
std::uint64_t spilled_bytes(const Limits& limits, const OperationLoad& load, Size tile);

/// The user's `tile` is kept, unless it is too large for the device. Throws a budget error if not
/// even one thread fits.
OperationBudget plan_operation(const Limits& limits, const OperationLoad& load,
                               std::optional<Size> tile);

}  // namespace rasterproc
