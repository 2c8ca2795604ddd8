//! rasterproc 1
//! about  How many cells drain through each.
//! input  directions "Flow directions, as flow_direction gives them"
//! output flow_accumulation uint32 nodata 0 "The cells upstream, and the cell itself"
//! param  codes {esri, taudem, grass, whitebox, pcraster} = esri "Whose numbers stand for the directions"
//! whole_raster

// After Barnes (2017), doi:10.1016/j.envsoft.2017.02.022. What enters a tile at one cell leaves it
// at one cell, so the borders form a drainage network of their own, which says what flows into each
// tile.

#include <unordered_set>

#include "whole/drainage.hpp"

namespace rasterproc::operations {
namespace {

struct Crossing {
  Node next = no_node;       ///< Where its path enters the next tile.
  std::int64_t own = 0;      ///< The tile's own cells that go there.
  std::int64_t inflow = 0;   ///< The cells that enter the tile here.
  std::int64_t waiting = 0;  ///< The crossings that have yet to add to `inflow`.
};

/// Gives each cell the sum of its own total and those of all the cells upstream within the tile.
DeviceArray accumulated(DeviceTile& tile, DeviceArray links, DeviceArray totals) {
  DeviceArray later_links = tile.plane();
  DeviceArray later_totals = tile.plane(totals.type, 0);
  while (tile.queue.launch_and_ask("accumulate", tile.size, tile.shape(), tile.size, links, totals,
                                   later_links, later_totals)) {
    std::swap(links, later_links);
    std::swap(totals, later_totals);
  }
  return later_totals;
}

/// All that leaves the tile for one cell of the ring is put down to one of the nodes that lead
/// there.
void note_crossings(DeviceTile& tile, const DeviceArray& ends, Crossing* crossings) {
  const DeviceArray listed = tile.gather(ends, tile.list(tile.border()));
  const auto lasts = tile.values_of<int>(listed);
  const auto counts = tile.values_of<std::int64_t>(tile.gather(tile.cells_ending_at(ends), listed));
  std::unordered_set<int> exits;
  for (std::int64_t i = 0; i < listed.count; ++i) {
    if (lasts[i] == no_cell || tile.holds(tile.place_of(lasts[i]))) continue;
    crossings[tile.first_node + i] = {tile.node_of(lasts[i]),
                                      exits.insert(lasts[i]).second ? counts[i] : 0};
  }
}

void find_inflows(WholeRaster& raster, Crossing* crossings) {
  raster.for_each_node([&](Node node) { ++crossings[crossings[node].next].waiting; });
  raster.for_each_node([&](Node node) {
    for (; node != no_node && crossings[node].waiting == 0; raster.poll()) {
      Crossing& from = crossings[node];
      node = from.next;
      from.waiting = -1;
      crossings[node].inflow += from.own + from.inflow;
      --crossings[node].waiting;
    }
  });
  raster.for_each_node([&](Node node) {
    if (crossings[node].waiting > 0) refuse_circle(raster.tiling.place_of(node));
  });
}

void accumulate_flow(WholeRaster& raster) {
  const Drainage drainage(raster);
  auto* const crossings = raster.per_node<Crossing>();
  raster.sweep(
      [&](DeviceTile& tile) { note_crossings(tile, drainage.paths_in(tile).ends(), crossings); });

  find_inflows(raster, crossings);

  raster.sweep([&](DeviceTile& tile) {
    Values<int> entries;
    Values<std::int64_t> counts;
    for (Node node = tile.first_node; const int cell : tile.border()) {
      const std::int64_t inflow = crossings[node++].inflow;
      if (inflow == 0) continue;
      entries.push_back(cell);
      counts.push_back(inflow + 1);
    }
    DeviceArray links = drainage.paths_in(tile).links;
    DeviceArray totals = tile.plane(tile.types.count);
    tile.queue.launch("count_own_cells", tile.size, tile.size, links, totals);
    tile.scatter(totals, tile.list(entries), tile.list(totals.type, counts));
    tile.save(accumulated(tile, std::move(links), std::move(totals)), raster.outputs[0]);
  });
}

}  // namespace

extern const Operation flow_accumulation{.run = accumulate_flow,
                                         .results = Cells::counts,
                                         .sweeps = 3,
                                         .planes = {.counts = 2, .other_bytes = 9},
                                         .border_bytes = sizeof(Crossing) + 1};

}  // namespace rasterproc::operations
