#include "budget/operation_budget.hpp"

#include "budget/bill.hpp"
#include "budget/vendors.hpp"
#include "core/block_grid.hpp"
#include "core/fail.hpp"

// Half the host's ceiling is for the threads and the tiles' states, and a quarter for the borders.
// An operation that reads on demand has half of each, and leaves the rest to its sweeps.

namespace rasterproc {
namespace {

/// The labels of a tile's border fit 16 bits, and its passes an int.
constexpr Size largest_tile{4096, 4096};

Size cut_to(Size size, Size most) { return intersection(whole(size), whole(most)).size(); }

std::int64_t tiles_of(const OperationLoad& load, Size tile) {
  return BlockGrid(whole(load.raster), tile).count();
}

/// What a thread takes of the host to decode, convert and encode blocks.
Bytes block_bytes(Size block) { return Bytes(56) * block.area(); }

std::uint64_t quarter_of(const Limits& limits, const OperationLoad& load) {
  return host_ceiling_bytes(limits) / (load.reads_on_demand ? 8 : 4);
}

std::uint64_t state_bytes(const OperationLoad& load, Size tile) {
  return TileArrays{tile}.plane_cells() * load.state_bytes;
}

/// What a thread has on the device for a whole column of tiles, with a table for each axis.
Bytes column_bytes(const OperationLoad& load, Size tile) {
  if (load.column_bytes == 0) return {};
  return Bytes(load.column_bytes) * (tile.width + 2) * load.raster.height +
         Bytes(8) * (load.raster.width + 2);
}

/// How many threads can have work at once.
std::int64_t useful_threads(const Limits& limits, const OperationLoad& load, Size tile) {
  if (load.column_bytes > 0) tile.height = load.raster.height;
  return std::min<std::int64_t>(limits.threads, tiles_of(load, tile));
}

std::uint64_t border_bytes(const OperationLoad& load, Size tile) {
  return (Bytes(load.border_bytes) * tiles_of(load, tile) * (2 * (tile.width + tile.height)))
      .count();
}

Size blocks_within(Bytes room, const OperationLoad& load) {
  constexpr std::int64_t usual_side = 512;
  constexpr std::int64_t least_side = 64;
  Size sides{usual_side, usual_side};
  // A later sweep holds the nine blocks round its own tile, and its codec three more, and must have
  // room for its outputs too.
  const auto is_too_large = [&](Size block) {
    if (block.width <= least_side) return block_bytes(block) > room;
    return block_bytes(block) > room || Bytes(12 * load.stored_bytes) * block.area() > room;
  };
  while (sides.width > 1 && is_too_large(cut_to(sides, load.raster))) {
    const Size block = cut_to(sides, load.raster);
    (block.width >= block.height ? sides.width : sides.height) /= 2;
  }
  return cut_to(sides, load.raster);
}

/// Sizes a thread's arrays and staging. Returns its largest allocation.
std::uint64_t size_arrays(const DeviceInfo& device, const OperationLoad& load,
                          OperationBudget& budget) {
  const TileArrays arrays{budget.tile};
  const OperationWindow& window = load.window;
  const std::uint64_t columns = column_bytes(load, budget.tile).count();
  const std::uint64_t strip = (Bytes(window.strip_bytes) * window.strip_cells(budget.tile)).count();
  budget.array_bytes = arrays.plane_cells() * load.plane_bytes +
                       TileArrays::most_lists * arrays.list_bytes() + columns + strip +
                       window.list_bytes;
  if (!device.shares_host_memory) {
    const std::int64_t strip_width = budget.tile.width + 2 * (budget.tile.height + window.halo.x);
    budget.staging_bytes = std::max(
        TileArrays{{budget.tile.width, budget.block.height}}.plane_cells() * load.widest_bytes,
        (Bytes(window.strip_bytes) * strip_width * budget.block.height).count());
  }
  return std::max({arrays.plane_cells() * load.widest_bytes, columns, strip, window.list_bytes});
}

/// What a thread takes of the host, besides what the device has there.
std::uint64_t host_bytes_of_thread(const OperationLoad& load, const OperationBudget& budget) {
  const TileArrays arrays{budget.tile};
  const Halo halo{std::min(load.window.halo.x, load.raster.width),
                  std::min(load.window.halo.y, load.raster.height)};
  const Bytes window = Bytes(load.window.block_bytes) * grown(whole(budget.block), halo).area();
  return (block_bytes(budget.block) + window).count() + budget.staging_bytes +
         TileArrays::most_lists * arrays.list_bytes() + load.window.list_bytes +
         arrays.plane_cells() * (1 + load.window.tile_bytes) + state_bytes(load, budget.tile);
}

/// The budget for those tiles. It has no threads if none fits.
OperationBudget budget_for(const Limits& limits, const OperationLoad& load, Size tile, Size block) {
  const DeviceInfo& device = limits.device.info;
  OperationBudget budget{cut_to(tile, load.raster), cut_to(block, tile)};
  auto threads = static_cast<std::uint64_t>(useful_threads(limits, load, budget.tile));
  std::uint64_t on_device = 0;
  if (load.uses_device()) {
    const std::uint64_t largest = size_arrays(device, load, budget);
    on_device = budget.array_bytes + budget.staging_bytes +
                TileArrays::most_planes * std::min(rule_for(limits.device).page_bytes - 1, largest);
    threads = std::min(threads, device_ceiling_bytes(limits) / on_device);
    if (largest > device.largest_allocation_bytes) threads = 0;
  }
  const std::uint64_t on_host = host_bytes_of_thread(load, budget);
  const std::uint64_t of_ceiling = on_host + (limits.host_covers_device ? on_device : 0);
  const std::uint64_t ceiling = host_ceiling_bytes(limits);
  const std::uint64_t half = 2 * quarter_of(limits, load);
  threads = std::min(threads, std::max<std::uint64_t>(half / of_ceiling, 1));
  if (of_ceiling > ceiling - ceiling / 4) threads = 0;
  budget.threads = static_cast<int>(threads);
  budget.border_allowance = quarter_of(limits, load);
  budget.host_bytes =
      threads * on_host + std::min(border_bytes(load, budget.tile), budget.border_allowance);
  budget.device_bytes = threads * on_device;
  if (const std::uint64_t each = budget.state_bytes = state_bytes(load, budget.tile); each > 0) {
    const std::uint64_t more =
        std::min((half - std::min(half, threads * of_ceiling)) / each,
                 static_cast<std::uint64_t>(tiles_of(load, budget.tile)) - threads);
    budget.held_states = static_cast<std::int64_t>(threads + more);
    budget.host_bytes += more * each;
  }
  return budget;
}

}  // namespace

Size plan_blocks(const Limits& limits, const OperationLoad& load, std::optional<Size> tile) {
  const std::uint64_t ceiling = host_ceiling_bytes(limits);
  const Size block = tile ? cut_to(cut_to(*tile, largest_tile), load.raster)
                          : blocks_within(Bytes(ceiling / 2), load);
  if (const Bytes each = block_bytes(block); each > Bytes(ceiling - ceiling / 4)) {
    fail(ErrorKind::budget,
         "a tile of {} x {} needs {} of the host's memory, whose ceiling is {}; {}", block.width,
         block.height, format_bytes(each.count()), format_bytes(ceiling),
         tile ? "choose a smaller `--tile`" : "raise `--host-memory`");
  }
  return block;
}

std::uint64_t spilled_bytes(const Limits& limits, const OperationLoad& load, Size tile) {
  const auto if_spilled = [&](std::uint64_t bytes) {
    return bytes > quarter_of(limits, load) ? bytes : 0;
  };
  return if_spilled(border_bytes(load, tile)) +
         if_spilled((Bytes(state_bytes(load, tile)) * tiles_of(load, tile)).count());
}

OperationBudget plan_operation(const Limits& limits, const OperationLoad& load,
                               std::optional<Size> tile) {
  const Size block = plan_blocks(limits, load, tile);
  // A CPU's tile stays in its cache. On a GPU each launch has a cost, which a large tile spreads.
  const bool is_cpu = limits.device.info.type == DeviceType::cpu || !load.uses_device();
  for (const std::int64_t side : {2048, 1024}) {
    if (is_cpu || tile) break;
    const OperationBudget budget = budget_for(limits, load, {side, side}, block);
    const std::int64_t wanted = useful_threads(limits, load, {1024, 1024});
    if (budget.threads >= (side > 1024 ? wanted : divide_up(wanted, 2))) return budget;
  }
  for (Size sides = block; sides.width > 0; sides.width /= 2) {
    const OperationBudget budget = budget_for(limits, load, sides, sides);
    // Narrow columns cost a CPU nothing, and on any device they give more threads room.
    const bool may_narrow = load.column_bytes > 0 && !tile && sides.width > (is_cpu ? 32 : 128);
    const bool is_wasteful = budget.threads < useful_threads(limits, load, sides) ||
                             (is_cpu && column_bytes(load, sides) > Bytes(64 * mib));
    if (budget.threads > 0 && !(may_narrow && is_wasteful)) return budget;
    if (load.column_bytes == 0 || sides.height > 8 * sides.width)
      sides.height = divide_up(sides.height, 2);
  }
  fail(ErrorKind::budget,
       "not even the smallest tile fits in {} of the device's memory and {} of the host's; raise "
       "`--device-memory` or `--host-memory`",
       format_bytes(device_ceiling_bytes(limits)), format_bytes(host_ceiling_bytes(limits)));
}

}  // namespace rasterproc
