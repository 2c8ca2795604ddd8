//! rasterproc 1
//! about  Raises each hollow to the height at which it overflows.
//! input  dem "Elevation"
//! output fill_depressions real unit_of dem "The lowest surface on which every cell reaches an edge, a hole or a sink without climbing"
//! output depth real unit_of dem "How far that lies above the input"
//! param  max_depth float in [0, inf) optional "A depression that is deeper is a real sink, and drains to its lowest cell; in the heights' unit"
//! param  keep features optional "Points in depressions that are real sinks"
//! whole_raster

#include "whole/sinks.hpp"

namespace rasterproc::operations {
namespace {

bool looks_for_sinks(const Numbers& numbers) {
  return numbers.at("max_depth") >= 0 || numbers.at("keep_is_given") != 0;
}

void fill_hollows(WholeRaster& raster) {
  Store& filled = raster.outputs[0] != nullptr ? *raster.outputs[0] : raster.scratch();
  Filling filling(raster);
  Sinks sinks;
  filling.run(sinks, filled, raster.outputs[1]);
  if (!looks_for_sinks(raster.numbers)) return;
  // A depression that has been drained may leave smaller ones that are still too deep.
  SinkFinder finder(raster);
  const double most_depth = raster.numbers.at("max_depth");
  for (const Sites* kept = raster.sites["keep"]; kept != nullptr || most_depth >= 0;
       kept = nullptr) {
    if (!finder.add_to(sinks, filled, most_depth, kept)) return;
    filling.run(sinks, filled, raster.outputs[1]);
  }
}

void suit_to_sinks(Operation& operation, const Numbers& numbers) {
  if (!looks_for_sinks(numbers)) return;
  operation.sweeps = 6;
  operation.scratch_stores = 6;
  operation.border_bytes += SinkFinder::border_bytes;
  operation.window.tile_bytes = SinkFinder::tile_bytes;
}

}  // namespace

extern const Operation fill_depressions{.run = fill_hollows,
                                        .sweeps = 2,
                                        .planes = Filling::planes,
                                        .scratch_stores = 2,
                                        .border_bytes = Filling::border_bytes,
                                        .suit = suit_to_sinks};

}  // namespace rasterproc::operations
