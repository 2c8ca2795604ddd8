//! rasterproc 1
//! about  Numbers the regions of connected cells with equal values.
//! input  band "Classes, or a mask"
//! output regions uint32 nodata 0 "The region's number, from 1 in the row order of first cells"
//! output size uint32 nodata 0 "How many cells the region has"
//! param  diagonal bool "Let cells connect at their corners too"
//! whole_raster
//! resample nearest

#include "whole/region_map.hpp"
#include "whole/row_order.hpp"

namespace rasterproc::operations {
namespace {

void number_regions(WholeRaster& raster) {
  const RegionMap map(raster);
  const auto begins_region = [&](const Pieces& pieces, int piece, const Tile& tile) {
    return pieces.regions[piece].first == map.rank_of(tile.place_of(pieces.first_cells[piece]));
  };

  RowOrder order(raster);
  auto* const earlier_in_row = raster.per_node<std::int64_t>();
  raster.sweep([&](const Tile& tile) {
    const Pieces pieces = map.pieces_in(tile);
    for (int piece = 0; piece < pieces.count(); ++piece) {
      if (!begins_region(pieces, piece, tile)) continue;
      const Region& region = pieces.regions[piece];
      const std::int64_t earlier = order.add(map.first_cell_of(region));
      if (region.node != no_node) earlier_in_row[region.node] = earlier;
    }
  });
  order.sum_up();

  raster.sweep([&](const Tile& tile) {
    const Pieces pieces = map.pieces_in(tile);
    RowOrder::Counter counter(order);
    Values<double> numbers;
    Values<double> sizes;
    for (int piece = 0; piece < pieces.count(); ++piece) {
      const Region& region = pieces.regions[piece];
      const Point first = map.first_cell_of(region);
      numbers.push_back(
          static_cast<double>(begins_region(pieces, piece, tile)
                                  ? counter.number_of(first)
                                  : order.first_beside(first) + earlier_in_row[region.node]));
      sizes.push_back(static_cast<double>(region.size));
    }
    if (raster.outputs[0] != nullptr) write(raster.outputs[0], tile, pieces.painted(numbers));
    if (raster.outputs[1] != nullptr) write(raster.outputs[1], tile, pieces.painted(sizes));
  });
}

}  // namespace

extern const Operation regions{
    .run = number_regions, .sweeps = 3, .border_bytes = sizeof(Region) + 16};

}  // namespace rasterproc::operations
