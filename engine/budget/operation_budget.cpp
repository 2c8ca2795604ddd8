#include "budget/operation_budget.hpp"

#include "budget/bill.hpp"
#include "core/block_grid.hpp"
#include "core/fail.hpp"

namespace rasterproc {
namespace {

Bytes thread_bytes(const OperationLoad& load, Size tile) {
  constexpr std::uint64_t bytes_per_cell = 96;  // the worst case of the neediest operation
  return Bytes(bytes_per_cell) * (tile.width + 2) * (tile.height + 2) +
         Bytes(load.column_bytes) * tile.width * load.raster.height;
}

Size cut_to(Size tile, Size raster) { return intersection(whole(tile), whole(raster)).size(); }

/// A tile of 512 x 512 stays in a processor's cache, and under a hundredth of its cells are border.
Size tile_within(Bytes room, const OperationLoad& load) {
  constexpr std::int64_t usual_side = 512;
  constexpr std::int64_t least_side = 64;
  Size tile = cut_to({usual_side, usual_side}, load.raster);
  const Bytes most = std::min(room, Bytes(32 * mib));
  // The tiles become the result's blocks. A later sweep holds the nine round its own tile, and its
  // codec three more, and must have room for its outputs too.
  const auto is_too_large = [&] {
    if (tile.width <= least_side) return thread_bytes(load, tile) > room;
    return thread_bytes(load, tile) > most || Bytes(12 * load.stored_bytes) * tile.area() > room;
  };
  while (tile.width > 1 && is_too_large()) {
    const bool narrows = load.column_bytes > 0 || tile.width >= tile.height;
    (narrows ? tile.width : tile.height) /= 2;
  }
  return tile;
}

}  // namespace

// Half the ceiling is for the threads and a quarter for the borders. The inputs keep their cache.
OperationBudget plan_operation(const Limits& limits, const OperationLoad& load,
                               std::optional<Size> tile) {
  constexpr std::int64_t most_tile_cells = 1 << 28;  // operations index a tile with an int
  const std::uint64_t ceiling = host_ceiling_bytes(limits);
  OperationBudget budget{tile ? cut_to(*tile, load.raster) : tile_within(Bytes(ceiling / 2), load)};
  const Bytes each = thread_bytes(load, budget.tile);
  if (each > Bytes(ceiling - ceiling / 4) || budget.tile.area() > most_tile_cells) {
    fail(ErrorKind::budget,
         "a tile of {} x {} needs {} of the host's memory, whose ceiling is {}; {}",
         budget.tile.width, budget.tile.height, format_bytes(each.count()), format_bytes(ceiling),
         tile ? "choose a smaller `--tile`" : "raise `--host-memory`");
  }
  const std::int64_t tiles = BlockGrid(whole(load.raster), budget.tile).count();
  budget.threads = static_cast<int>(
      std::clamp<std::int64_t>(static_cast<std::int64_t>(ceiling / 2 / each.count()), 1,
                               std::min<std::int64_t>(limits.threads, tiles)));
  // Without a ceiling of the user's, memory should not grow with the raster just because it can.
  budget.border_allowance = std::min(ceiling / 4, limits.host_memory_bytes.value_or(32 * mib));
  const std::uint64_t borders =
      (Bytes(load.border_bytes) * tiles * (2 * (budget.tile.width + budget.tile.height))).count();
  budget.spilled_bytes = borders > budget.border_allowance ? borders : 0;
  budget.host_bytes =
      (each * budget.threads + Bytes(std::min(borders, budget.border_allowance))).count();
  return budget;
}

}  // namespace rasterproc
