#include "core/rect.hpp"
#include "raster/cutline.hpp"
#include "support/dice.hpp"
#include "support/scenes.hpp"

namespace rasterproc::test {
namespace {

/// Polygons that may cross themselves, each other and the edges of a raster of 50 x 50 cells.
std::vector<Polygon> tangled_polygons(Dice& dice) {
  const auto coordinate = [&] { return static_cast<double>(dice.between(-1e7, 6e7)) / 1'000'003; };
  std::vector<Polygon> polygons(static_cast<std::size_t>(dice.between(1, 4)));
  for (Polygon& polygon : polygons) {
    std::vector<Position>& ring = polygon.emplace_back();
    for (std::int64_t i = dice.between(3, 9); i > 0; --i)
      ring.push_back({coordinate(), coordinate()});
    ring.push_back(ring.front());
  }
  return polygons;
}

TEST(CutlineRuns, DivideAnyRectangleAsATestOfEachCentreDoes) {
  Dice dice(3);
  const Cells ones = surface({50, 50}, [](double, double) { return 1; });
  for (int trial = 0; trial < 60; ++trial) {
    const std::vector<Polygon> polygons = tangled_polygons(dice);
    const Cutline cutline(polygons, whole(ones.size));
    const Rect asked = dice.window(ones.size);
    const Cells wanted = within_polygons(ones, polygons);
    std::int64_t visited_cells = 0;
    bool has_inside = false;
    cutline.divide(asked, [&](const Rect& cells, bool is_inside) {
      EXPECT_EQ(intersection(cells, asked), cells);
      EXPECT_EQ(std::ranges::count(wanted.part(cells).values, 1), is_inside ? cells.area() : 0)
          << "trial " << trial;
      visited_cells += cells.area();
      has_inside = has_inside || is_inside;
    });
    EXPECT_EQ(visited_cells, asked.area());
    EXPECT_EQ(cutline.touches(asked), has_inside);
  }
}

TEST(CutlineRuns, GiveACentreOnASharedBorderToExactlyOnePolygon) {
  const auto box = [](double x, double y) {
    return Polygon{{{x, y}, {x + 3, y}, {x + 3, y + 3}, {x, y + 3}, {x, y}}};
  };
  const std::vector boxes{box(0.5, 0.5), box(3.5, 0.5), box(0.5, 3.5), box(3.5, 3.5)};
  for (const Rect& cell : {Rect{3, 3, 1, 1}, Rect{3, 1, 1, 1}, Rect{5, 3, 1, 1}}) {
    const auto has_cell = [&](const Polygon& polygon) {
      return Cutline({polygon}, {0, 0, 8, 8}).touches(cell);
    };
    EXPECT_EQ(std::ranges::count_if(boxes, has_cell), 1) << cell.x << ", " << cell.y;
  }
}

}  // namespace
}  // namespace rasterproc::test
