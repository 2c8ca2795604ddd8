#include "raster/overviews.hpp"

#include <gtest/gtest.h>

#include <set>
#include <utility>

#include "budget/held_blocks.hpp"
#include "core/block_grid.hpp"
#include "core/rect.hpp"
#include "core/tile_grid.hpp"
#include "support/dice.hpp"

namespace rasterproc::test {
namespace {

TEST(Overviews, HoldsNoMoreBlocksThanBilled) {
  Dice dice(8);
  for (int trial = 0; trial < 300; ++trial) {
    const Raster raster{{dice.size(150)}, {{.type = PixelType::uint8}}, {4, 4}};
    const int levels = static_cast<int>(dice.between(1, 6));
    const Layout layout{dice.size(16), 4 * dice.spread(1, 10)};
    const TileGrid tiles(whole(raster.grid.size), layout.tile, layout.panel_columns);
    const BlockGrid blocks(whole(raster.grid.size), raster.block);
    const Buffer block(raster.block_bytes());
    Overviews overviews(raster, Resampling::nearest);
    std::set<const std::byte*> used;  // a block's memory is taken anew only if none is spare
    for (std::int64_t tile = 0; tile < tiles.count(); ++tile) {
      for (const std::int64_t index : blocks.touching(tiles[tile])) {
        auto made = tiles.last_touching(blocks[index]) == tile
                        ? overviews.add(0, blocks[index], block.data())
                        : std::nullopt;
        for (int level = 1; made; ++level) {
          Overviews::Block current = *std::exchange(made, std::nullopt);
          used.insert(current.memory.get());
          if (level < levels) made = overviews.add(level, current.cells, current.memory.get());
          overviews.recycle(std::move(current));
        }
      }
    }
    ASSERT_FALSE(used.empty());
    ASSERT_LE(std::ssize(used),
              most_overview_blocks(raster.grid.size, raster.block, levels, layout))
        << trial;
  }
}

}  // namespace
}  // namespace rasterproc::test
