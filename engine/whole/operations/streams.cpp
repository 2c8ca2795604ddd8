//! rasterproc 1
//! about  The network of streams, as cells, or as lines if the output is a vector format.
//! input  dem "Elevation"
//! output streams uint8 nodata 0 "Strahler's order, and missing off the streams"
//! param  threshold area = 1000 in [1, inf) "How much drains through a stream cell, at least"
//! param  conditioning {breach, fill, none} = breach "How water gets out of hollows; none is for a surface that has no false ones"
//! use    surface = breach_depressions(dem) if conditioning == conditioning_breach
//! use    surface = fill_depressions(dem) if conditioning == conditioning_fill
//! use    surface = dem if conditioning == conditioning_none
//! use    directions = flow_direction(surface)
//! use    upstream = flow_accumulation(directions) if !threshold_is_area
//! use    upstream = flow_accumulation(directions, unit = area) if threshold_is_area
//! use    area = flow_accumulation(directions, unit = area) if gives_features && cells_differ
//! whole_raster of directions, upstream
//! may_end_with features of streams, directions, upstream, area, surface
//! resample nearest

// consumers/drainage/stream_lines.cpp makes the lines.

#include "whole/direction_codes.hpp"
#include "whole/downhill.hpp"

namespace rasterproc::operations {
namespace {

/// The rule for Downhill. A load is twice the highest order that has come, plus 1 if that has come
/// more than once.
class StreamCells {
 public:
  using Load = std::uint8_t;
  using Shared = WholeRaster;

  StreamCells(const WholeRaster& raster, const Tile& tile, TileStates::Lease& lease)
      : raster_(raster), tile_(tile), ways_(lease.plane<std::uint8_t>()) {}

  static Load merged(Load a, Load b) { return a / 2 == b / 2 && a > 0 ? a | 1 : std::max(a, b); }

  void read(Load* /*loads*/) const {
    const WaysByCode ways = ways_on(raster_.orientation);
    const double threshold = raster_.numbers.at("threshold");
    Values<double> upstream(tile_.size);
    raster_.read(0, tile_.view_of(ways_));
    raster_.read(1, tile_.view_of(upstream.data()));
    for (int cell = 0; cell < tile_.size; ++cell)
      ways_[cell] = upstream[cell] >= threshold ? ways[ways_[cell]] : dry;
  }

  [[nodiscard]] bool is_valid(int cell) const { return ways_[cell] != dry; }
  [[nodiscard]] bool gives(int cell, std::size_t way, int /*next*/) const {
    return ways_[cell] == static_cast<std::uint8_t>(way);
  }

  void pass_on(int cell, Load load, const auto& give) const {
    if (ways_[cell] != no_way)
      give(cell + tile_.offset_of(steps[ways_[cell]]), static_cast<Load>(2 * result(load)));
  }

  static double result(Load load) { return std::max(1, load / 2 + load % 2); }

 private:
  static constexpr std::uint8_t dry = 255;

  const WholeRaster& raster_;
  const Tile& tile_;
  std::uint8_t* ways_;
};

void order_streams(WholeRaster& raster) {
  if (Downhill<StreamCells>(raster, raster).run()) return;
  raster.context.warn("no cell reaches the threshold of {:.9g} {}, so there is no stream",
                      raster.numbers.at("threshold"),
                      raster.numbers.at("threshold_is_area") != 0 ? "m2" : "cells");
}

}  // namespace

extern const Operation streams{.run = order_streams, .sweeps = 2, .state_bytes = 3};

}  // namespace rasterproc::operations
