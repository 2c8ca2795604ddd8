#include "core/rect.hpp"
#include "os/system.hpp"
#include "shapes/cutline.hpp"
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

Cutline cutline_of(const std::vector<Polygon>& polygons, const Rect& window,
                   std::size_t most_held_vertices = 1 << 18) {
  ShapeIndex index(window, os::temporary_folder(), most_held_vertices);
  index.add(0, {polygons});
  index.finish();
  return Cutline(std::move(index));
}

/// Compares the runs of `asked` with a test of each centre, and returns whether any is inside.
bool check_runs(const Cutline& cutline, const Rect& asked, const Cells& wanted) {
  std::int64_t visited_cells = 0;
  bool has_inside = false;
  cutline.divide(asked, [&](const Rect& cells, bool is_inside) {
    EXPECT_EQ(intersection(cells, asked), cells);
    EXPECT_EQ(std::ranges::count(wanted.part(cells).values, 1), is_inside ? cells.area() : 0);
    visited_cells += cells.area();
    has_inside = has_inside || is_inside;
  });
  EXPECT_EQ(visited_cells, asked.area());
  return has_inside;
}

TEST(CutlineRuns, DivideAnyRectangleAsATestOfEachCentreDoes) {
  Dice dice(3);
  const Cells ones = surface({50, 50}, [](double, double) { return 1; });
  for (int trial = 0; trial < 60; ++trial) {
    const std::vector<Polygon> polygons = tangled_polygons(dice);
    const Cutline cutline = cutline_of(polygons, whole(ones.size));
    const Rect asked = dice.window(ones.size);
    SCOPED_TRACE(trial);
    EXPECT_EQ(cutline.touches(asked), check_runs(cutline, asked, within_polygons(ones, polygons)));
  }
}

TEST(CutlineRuns, AreTheSameForLongRingsAndManyPolygonsInATemporaryFile) {
  Dice dice(4);
  const auto between = [&](double low, double high) {
    return std::lerp(low, high, static_cast<double>(dice.between(0, 1'000'000)) / 1'000'003);
  };
  std::vector<Polygon> polygons{Polygon(1)};
  for (int i = 0; i < 3000; ++i) {
    const double radius = between(15, 28);
    polygons[0][0].push_back(
        {25 + radius * std::cos(i / 477.5), 25 + radius * std::sin(i / 477.5)});
  }
  for (int i = 0; i < 700; ++i) {
    const Position at{between(-2, 50), between(-2, 50)};
    polygons.push_back({{at, {at[0] + 1.6, at[1] + 0.2}, {at[0] + 0.3, at[1] + 1.5}}});
  }
  const Cells wanted =
      within_polygons(surface({50, 50}, [](double, double) { return 1; }), polygons);
  const Cutline cutline = cutline_of(polygons, whole(wanted.size), 1000);
  for (int trial = 0; trial < 60; ++trial) {
    const Rect asked = dice.window(wanted.size);
    EXPECT_EQ(cutline.touches(asked), check_runs(cutline, asked, wanted));
  }
}

TEST(CutlineRuns, AreDescribedInPiecesOfTheTextThatJournalsDigest) {
  // Each strip is two polygons that touch, and so one run.
  std::vector<Polygon> strips;
  std::string row;
  for (int i = 0; i < 200; ++i) {
    for (const double x : {5.0 * i, 5.0 * i + 1})
      strips.push_back({{{x, 0}, {x + 1, 0}, {x + 1, 900}, {x, 900}}});
    row += "+2-3";
  }
  std::string wanted;
  for (int y = 0; y < 900; ++y) wanted += row;
  std::string text;
  const Rect window{0, 0, 1000, 901};
  cutline_of(strips, window).describe(window, [&](std::string_view piece) {
    EXPECT_LT(piece.size(), 100'000U);
    text += piece;
  });
  EXPECT_TRUE(text == wanted + "-1000");
}

TEST(CutlineRuns, GiveACentreOnASharedBorderToExactlyOnePolygon) {
  const auto box = [](double x, double y) {
    return Polygon{{{x, y}, {x + 3, y}, {x + 3, y + 3}, {x, y + 3}, {x, y}}};
  };
  const std::vector boxes{box(0.5, 0.5), box(3.5, 0.5), box(0.5, 3.5), box(3.5, 3.5)};
  for (const Rect& cell : {Rect{3, 3, 1, 1}, Rect{3, 1, 1, 1}, Rect{5, 3, 1, 1}}) {
    const auto has_cell = [&](const Polygon& polygon) {
      return cutline_of({polygon}, {0, 0, 8, 8}).touches(cell);
    };
    EXPECT_EQ(std::ranges::count_if(boxes, has_cell), 1) << cell.x << ", " << cell.y;
  }
}

}  // namespace
}  // namespace rasterproc::test
