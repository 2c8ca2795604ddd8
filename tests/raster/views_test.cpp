#include "raster/views.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/pixel_type.hpp"
#include "support/dice.hpp"

namespace rasterproc::test {
namespace {

TEST(Views, DetectsOverlapButAllowsAdjacentAndInterleavedViews) {
  Dice dice(3);
  std::array<std::uint8_t, 4000> memory{};
  const auto random_view = [&](std::int64_t row, std::int64_t cell) {
    return View(&memory.at(static_cast<std::size_t>(dice.between(2000, 2030))),
                dice.one_in(2) ? PixelType::uint8 : PixelType::int16, dice.size(5), row, cell);
  };
  for (int trial = 0; trial < 5000; ++trial) {
    const View a = random_view(dice.between(-40, 40), dice.between(-7, 7));
    const View b = dice.one_in(4) ? random_view(dice.between(-40, 40), 2)
                                  : random_view(a.row_bytes, a.cell_bytes);
    memory.fill(0);
    for (const View* view : {&a, &b}) {
      for (std::int64_t i = 0; i < view->size.area(); ++i) {
        auto* first =
            static_cast<std::uint8_t*>(view->address(i % view->size.width, i / view->size.width));
        for (std::uint8_t& byte : std::span(first, size_of(view->type)))
          byte |= static_cast<std::uint8_t>(view == &a ? 1 : 2);
      }
    }
    ASSERT_TRUE(overlap(a, b) || std::ranges::count(memory, 3) == 0) << trial;
  }
  std::uint8_t* start = memory.data();
  EXPECT_FALSE(overlap(View(start, {5, 9}, 10), View(start + 5, {5, 9}, 10)));
  EXPECT_FALSE(overlap({start, PixelType::uint8, {5, 9}, 16, 3},
                       {start + 2, PixelType::uint8, {5, 9}, 16, 3}));
}

}  // namespace
}  // namespace rasterproc::test
