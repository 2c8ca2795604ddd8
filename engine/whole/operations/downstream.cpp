//! rasterproc 1
//! about  The value at the first stream cell that each cell drains to.
//! input  directions "Flow directions, as flow_direction gives them"
//! input  streams missing_ok "A mask of streams or gauges, or flow accumulation"
//! input  values missing_ok "The values to look up"
//! output downstream like values "That of the first stream cell on the path, or else of its last cell"
//! param  threshold float = 1 "The least value of a stream cell"
//! param  codes {esri, taudem, grass, whitebox, pcraster} = esri "Whose numbers stand for the directions"
//! whole_raster

#include <atomic>

#include "whole/drainage.hpp"

namespace rasterproc::operations {
namespace {

void look_downstream(WholeRaster& raster) {
  Drainage drainage(raster, *raster.inputs[0]);
  const double threshold = raster.numbers.at("threshold");
  std::atomic<bool> has_streams = false;
  const auto values_at_streams = [&](const Tile& tile) {
    const Values<double> streams = read(*raster.inputs[1], tile);
    if (std::ranges::any_of(streams, [&](double value) { return value >= threshold; }))
      has_streams = true;
    return Drainage::Ends{
        drainage.paths_in(tile, [&](int cell) { return streams[cell] >= threshold; }),
        read(*raster.inputs[2], tile)};
  };
  drainage.carry_upstream(values_at_streams, raster.outputs[0]);
  if (!has_streams)
    raster.context.warn(
        "no cell reaches the threshold of {}, so there is no stream, and every path is followed to "
        "its end",
        threshold);
}

}  // namespace

extern const Operation downstream{.run = look_downstream, .sweeps = 3, .border_bytes = 17};

}  // namespace rasterproc::operations
