//! rasterproc 1
//! about  Numbers the areas that drain to the same cell.
//! input  directions "Flow directions, as flow_direction gives them"
//! output basins uint32 nodata 0 "The basin's number, from 1 in the row order of the cells where paths end"
//! param  codes {esri, taudem, grass, whitebox, pcraster} = esri "Whose numbers stand for the directions"
//! whole_raster
//! resample nearest

#include "whole/drainage.hpp"
#include "whole/row_order.hpp"

namespace rasterproc::operations {
namespace {

/// The cells at which a tile's paths end, in row order.
std::vector<int> mouths_of(const Paths& paths) {
  std::vector<int> mouths;
  std::ranges::copy_if(paths.order, std::back_inserter(mouths),
                       [&](int cell) { return paths.below[cell] == Paths::nowhere; });
  std::ranges::sort(mouths);
  return mouths;
}

void number_basins(WholeRaster& raster) {
  Drainage drainage(raster, *raster.inputs[0]);
  RowOrder order(raster);
  raster.sweep([&](const Tile& tile) {
    for (const int cell : mouths_of(drainage.paths_in(tile))) order.add(tile.place_of(cell));
  });
  order.sum_up();

  const auto numbered_mouths = [&](const Tile& tile) {
    Drainage::Ends ends{drainage.paths_in(tile), tile.array_of(0.0)};
    RowOrder::Counter counter(order);
    for (const int cell : mouths_of(ends.paths))
      ends.values[cell] = static_cast<double>(counter.number_of(tile.place_of(cell)));
    return ends;
  };
  drainage.carry_upstream(numbered_mouths, raster.outputs[0]);
}

}  // namespace

extern const Operation basins{.run = number_basins, .sweeps = 4, .border_bytes = 25};

}  // namespace rasterproc::operations
