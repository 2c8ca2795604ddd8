//! rasterproc 1
//! about  How many cells drain through each.
//! input  directions "Flow directions, as flow_direction gives them"
//! output flow_accumulation uint32 nodata 0 "The cells upstream, and the cell itself"
//! param  codes {esri, taudem, grass, whitebox, pcraster} = esri "Whose numbers stand for the directions"
//! whole_raster

// After Barnes (2017), doi:10.1016/j.envsoft.2017.02.022. What enters a tile at one cell leaves it
// at one cell, so the borders form a drainage network of their own, which says what flows into each
// tile.

#include <cmath>

#include "whole/drainage.hpp"

namespace rasterproc::operations {
namespace {

struct Crossing {
  Node next = no_node;       ///< Where its path enters the next tile.
  double own = 0;            ///< The tile's own cells that leave it here.
  double inflow = 0;         ///< The cells that enter the tile here.
  std::int64_t waiting = 0;  ///< The crossings that have yet to add to `inflow`.
};

/// `counts` has what each cell gets from outside the tile.
Values<double> accumulated(const Paths& paths, Values<double> counts) {
  for (const int cell : paths.order) {
    counts[cell] += 1;
    if (paths.below[cell] != Paths::nowhere) counts[paths.below[cell]] += counts[cell];
  }
  return counts;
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
  const Drainage drainage(raster, *raster.inputs[0]);
  auto* const crossings = raster.per_node<Crossing>();
  raster.sweep([&](const Tile& tile) {
    const Paths paths = drainage.paths_in(tile);
    const Values<double> counts = accumulated(paths, tile.array_of(0.0));
    const Values<int> last = paths.last_cells(tile);
    tile.for_each_on_border([&](int cell, Node node) {
      if (last[cell] == Paths::nowhere || paths.below[last[cell]] == Paths::nowhere) return;
      crossings[node] = {tile.node_of(paths.below[last[cell]]),
                         last[cell] == cell ? counts[cell] : 0};
    });
  });

  find_inflows(raster, crossings);

  raster.sweep([&](const Tile& tile) {
    Values<double> inflows = tile.array_of(0.0);
    tile.for_each_on_border([&](int cell, Node node) { inflows[cell] = crossings[node].inflow; });
    Values<double> counts = accumulated(drainage.paths_in(tile), std::move(inflows));
    std::ranges::replace(counts, 0, NAN);
    write(raster.outputs[0], tile, counts);
  });
}

}  // namespace

extern const Operation flow_accumulation{
    .run = accumulate_flow, .sweeps = 3, .border_bytes = sizeof(Crossing) + 1};

}  // namespace rasterproc::operations
