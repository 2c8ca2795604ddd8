#pragma once

#include "core/job_context.hpp"
#include "io/tiles/tile_database.hpp"
#include "io/tiles/tile_format.hpp"

namespace rasterproc {

/// Writes the tiles as PMTiles of version 3, clustered. Small tiles that are alike are stored once.
void write_pmtiles(TileDatabase& tiles, const TileMetadata& metadata, TileFormat::Image image,
                   const Location& path, JobContext& context);

}  // namespace rasterproc
