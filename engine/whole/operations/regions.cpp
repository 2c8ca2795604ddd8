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

/// Every piece is first counted as a region. Those that turn out not to begin one are then removed.
class Numbering {
 public:
  explicit Numbering(WholeRaster& raster) : raster_(raster) {}

  void run() {
    raster_.in_parallel(raster_.tiling.tiles().count(), [this](std::int64_t tile) {
      remove_later_pieces({raster_.tiling, tile});
    });
    order_.sum_up();
    raster_.sweep([this](DeviceTile& tile) {
      const Pieces pieces = map_.pieces_in(tile);
      if (raster_.outputs[0] != nullptr)
        tile.save(tile.gather(numbers_of(pieces), pieces.roots), raster_.outputs[0]);
      if (raster_.outputs[1] != nullptr)
        tile.save(tile.gather(map_.sizes_of(pieces), pieces.roots), raster_.outputs[1]);
    });
  }

 private:
  void count(const Pieces& pieces, const DeviceArray& roots) {
    DeviceTile& tile = pieces.tile;
    std::ranges::copy(tile.values_of<int>(tile.gather(order_.add(tile, pieces.roots), roots)),
                      places_in_row_ + tile.first_node);
  }

  [[nodiscard]] bool begins(const Region& region, const Tile& tile, int root) const {
    return region.first == map_.rank_of(tile.place_of(root));
  }

  void remove_later_pieces(const Tile& tile) {
    std::vector<std::pair<int, Node>> pieces;
    for (Node node = tile.first_node; const int root : map_.roots_in(tile)) {
      if (root != no_cell) pieces.emplace_back(root, node);
      ++node;
    }
    std::ranges::sort(pieces);
    Values<int> removed(tile.height + 2);
    for (const auto& [root, node] : pieces) {
      places_in_row_[node] -= removed[root / tile.pitch];
      if (begins(map_.region_at(node), tile, root)) continue;
      ++removed[root / tile.pitch];
      order_.remove(tile.place_of(root));
    }
  }

  [[nodiscard]] DeviceArray numbers_of(const Pieces& pieces) const {
    DeviceTile& tile = pieces.tile;
    DeviceArray numbers = tile.plane(tile.types.count, 0);
    map_.put_on_roots(tile, numbers, [&](const Region& region, int root) {
      if (begins(region, tile, root)) return std::int64_t{0};
      return order_.before(map_.first_cell_of(region)) + places_in_row_[region.node];
    });
    order_.number(tile, pieces.roots, numbers);
    return numbers;
  }

  WholeRaster& raster_;
  RowOrder order_{raster_};
  /// For the first node of a piece, how many pieces begin in its row of its tile, up to itself.
  int* places_in_row_ = raster_.per_node<int>();
  const RegionMap map_{raster_, raster_.outputs[1] != nullptr,
                       std::bind_front(&Numbering::count, this)};
};

}  // namespace

extern const Operation regions{.run = [](WholeRaster& raster) { Numbering(raster).run(); },

                               .sweeps = 2,
                               .planes = {.values = 1, .counts = 2, .other_bytes = 8},
                               .border_bytes = sizeof(Region) + 16};

}  // namespace rasterproc::operations
