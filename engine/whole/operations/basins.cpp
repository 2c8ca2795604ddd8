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

void number_basins(WholeRaster& raster) {
  Drainage drainage(raster);
  RowOrder mouths(raster);
  raster.sweep([&](DeviceTile& tile) { mouths.add(tile, drainage.paths_in(tile).ends()); });
  mouths.sum_up();

  const auto numbered_mouths = [&](DeviceTile& tile, const DeviceArray& ends) {
    DeviceArray numbers = tile.plane(tile.types.count, 0);
    mouths.number(tile, ends, numbers);
    return numbers;
  };
  drainage.carry_upstream(numbered_mouths, raster.outputs[0]);
}

}  // namespace

extern const Operation basins{.run = number_basins,

                              .sweeps = 4,
                              .planes = {.counts = 2, .other_bytes = 9},
                              .border_bytes = 25};

}  // namespace rasterproc::operations
