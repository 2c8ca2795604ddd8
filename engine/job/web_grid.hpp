// The grid of a job that writes web tiles: that of their highest zoom.
#pragma once

#include "io/tiles/tile_format.hpp"
#include "raster/grid.hpp"

namespace rasterproc {

constexpr const char* web_crs = "EPSG:3857";

/// The side of the job's web tiles, if it writes any. Throws if its outputs or options disagree.
std::optional<std::int64_t> web_tile_side(const Job& job);

struct WebGrid {
  Grid grid;   ///< Whole tiles.
  Rect cells;  ///< Those that cover the inputs.
};

/// The grid for a job that would otherwise be on `own`.
WebGrid web_grid(const Job& job, const Grid& own);

/// Throws if that many tiles of the highest zoom make too many in all.
void check_tile_count(double tiles);

}  // namespace rasterproc
