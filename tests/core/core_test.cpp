#include <algorithm>
#include <limits>

#include "core/block_grid.hpp"
#include "core/bytes.hpp"
#include "core/parse.hpp"
#include "core/pixel_type.hpp"
#include "core/text.hpp"
#include "core/tile_grid.hpp"
#include "support/dice.hpp"
#include "support/expect.hpp"

namespace rasterproc::test {
namespace {

TEST(TileGrid, CoversEveryCellExactlyOnce) {
  Dice dice(1);
  for (int trial = 0; trial < 500; ++trial) {
    const Rect region = dice.window({60, 60});
    const TileGrid grid(region, dice.size(25), dice.between(1, 6));
    std::vector<int> visits(static_cast<std::size_t>(region.area()));
    for (std::int64_t i = 0; i < grid.count(); ++i) {
      ASSERT_FALSE(grid[i].empty());
      ASSERT_EQ(intersection(grid[i], region), grid[i]);
      const Rect tile = moved(grid[i], -region.x, -region.y);
      for (std::int64_t cell = 0; cell < tile.area(); ++cell) {
        ++visits[static_cast<std::size_t>((tile.y + cell / tile.width) * region.width + tile.x +
                                          cell % tile.width)];
      }
    }
    ASSERT_EQ(std::ranges::count(visits, 1), region.area()) << "trial " << trial;
  }
}

TEST(TileGrid, FindsTheLastTileThatTouchesARectangle) {
  Dice dice(2);
  for (int trial = 0; trial < 500; ++trial) {
    const Rect region = dice.window({60, 60});
    const TileGrid grid(region, dice.size(15), dice.between(1, 4));
    const Rect cells = moved(dice.window(region.size()), region.x, region.y);
    std::vector<std::int64_t> touching;
    for (std::int64_t i = 0; i < grid.count(); ++i) {
      if (!intersection(grid[i], cells).empty()) touching.push_back(i);
    }
    ASSERT_EQ(grid.last_touching(cells), touching.back());
    const std::int64_t panel = grid.panel_of(touching.front());
    std::erase_if(touching, [&](auto tile) { return grid.panel_of(tile) != panel; });
    ASSERT_EQ(grid.last_touching(cells, panel), touching.back());
  }
}

TEST(TileGrid, CountsBeyond32Bits) {
  const TileGrid grid({0, 0, 2'000'000'000, 2'000'000'000}, {1000, 1000}, 7);
  EXPECT_EQ(grid.count(), 4'000'000'000'000);
  EXPECT_EQ(grid[grid.count() - 1], (Rect{1'999'999'000, 1'999'999'000, 1000, 1000}));
}

TEST(BlockSet, CountsFinishedCellsAndTestsCoverage) {
  BlockSet finished(BlockGrid({10, 10, 25, 15}, {10, 10}));
  for (const int block : {0, 1, 1, 5}) finished.insert(block);
  EXPECT_EQ(finished.cells(), 100 + 100 + 25);
  EXPECT_TRUE(finished.covers({13, 11, 17, 9}));
  EXPECT_FALSE(finished.covers({13, 11, 18, 9}));
  EXPECT_FALSE(finished.full());
  for (const int block : {2, 3, 4}) finished.insert(block);
  EXPECT_TRUE(finished.full());
}

TEST(Bytes, SaturatesInsteadOfOverflowing) {
  constexpr auto top = std::numeric_limits<std::uint64_t>::max();
  EXPECT_EQ((Bytes(3) * 4 + Bytes(1)).count(), 13U);
  EXPECT_EQ((Bytes(gib) * (1LL << 40)).count(), top);
  EXPECT_EQ((Bytes(top - 1) + Bytes(2)).count(), top);
}

TEST(NumberParsing, AcceptsOnlyTextThatIsEntirelyANumber) {
  EXPECT_EQ(parse_number("-3.4e38"), -3.4e38);
  EXPECT_EQ(parse_number(" +.5 "), 0.5);
  EXPECT_EQ(parse_integer("-12"), -12);
  EXPECT_FAILS(usage, "'1,5' is not a number; write decimals with a point", parse_number("1,5"));
  EXPECT_FAILS(usage, "'2x' is not a number", parse_number("2x"));
  EXPECT_FAILS(usage, "'' is not a number", parse_number(""));
  EXPECT_FAILS(usage, "'2.5' is not a whole number", parse_integer("2.5"));
}

TEST(NumberParsing, SizeSuffixesArePowersOf1024) {
  EXPECT_EQ(parse_bytes("64M"), 64 * mib);
  EXPECT_EQ(parse_bytes("1.5G"), 1536 * mib);
  EXPECT_EQ(parse_bytes("2 kib"), 2048U);
  EXPECT_EQ(parse_bytes("100"), 100U);
  for (const char* text : {"lots", "", "0", "-1M", "1,5G", "1e30", "nan"}) {
    EXPECT_FAILS(usage, "is not a size such as 64M", parse_bytes(text));
  }
  EXPECT_EQ(format_bytes(1536 * mib), "1.5 GiB");
  EXPECT_EQ(format_bytes(12), "12 B");
}

TEST(NameParsing, ParsesKnownNamesAndSuggestsOthers) {
  EXPECT_EQ(parse_pixel_type("Byte"), PixelType::uint8);
  EXPECT_EQ(parse_pixel_type("UInt16"), PixelType::uint16);
  EXPECT_FAILS(usage, "'int24' is not a pixel type; choose from uint8,", parse_pixel_type("int24"));
  EXPECT_FAILS(usage, "choose from nodata, clamp, mirror", parse_edge("wrap"));
  EXPECT_EQ(suggestion("sloep", {"aspect", "slope"}), "did you mean 'slope'?");
  EXPECT_EQ(suggestion("blur", {"aspect", "slope"}), "choose from aspect, slope");
}

TEST(PixelTypes, TellsWhetherATypeHoldsAValue) {
  EXPECT_TRUE(holds(PixelType::uint8, 255));
  EXPECT_FALSE(holds(PixelType::uint8, 256));
  EXPECT_FALSE(holds(PixelType::int16, 0.5));
  EXPECT_FALSE(holds(PixelType::int64, 0x1p63));
  EXPECT_TRUE(holds(PixelType::float32, -3.4028235e38));
  EXPECT_FALSE(holds(PixelType::float32, 1e39));
}

}  // namespace
}  // namespace rasterproc::test
