// Contours and polygons, against what each square or cell must have.

#include <numeric>
#include <set>

#include "core/rect.hpp"
#include "os/system.hpp"
#include "support/tables.hpp"
#include "support/whole_references.hpp"
#include "trace/row_stream.hpp"

namespace rasterproc::test {
namespace {

/// The length of one level's lines in a square whose corners go clockwise from the top left.
double length_in_square(const std::array<double, 4>& corners, double level) {
  constexpr std::array<Position, 5> places{{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}}};
  Path crossings;
  for (std::size_t i = 0; i < 4; ++i) {
    const double next = corners[(i + 1) % 4];
    if ((corners[i] >= level) == (next >= level)) continue;
    const double share = (level - corners[i]) / (next - corners[i]);
    crossings.push_back({std::lerp(places[i][0], places[i + 1][0], share),
                         std::lerp(places[i][1], places[i + 1][1], share)});
  }
  double length = 0;
  for (std::size_t i = 0; i < crossings.size(); i += 2)
    length +=
        std::hypot(crossings[i][0] - crossings[i + 1][0], crossings[i][1] - crossings[i + 1][1]);
  return length;
}

double plain_contour_length(const Cells& cells, double level) {
  double length = 0;
  const auto mean = [&](const Rect& corners) {
    double sum = 0;
    double count = 0;
    for (std::int64_t i = 0; i < corners.area(); ++i) {
      const double value = cells.at(corners.x + i % corners.width, corners.y + i / corners.width);
      sum += std::isnan(value) ? 0 : value;
      count += std::isnan(value) ? 0 : 1;
    }
    return sum / count;
  };
  for (std::int64_t y = -1; y < cells.size.height; ++y) {
    for (std::int64_t x = -1; x < cells.size.width; ++x) {
      const std::array corners{cells.at(x, y), cells.at(x + 1, y), cells.at(x + 1, y + 1),
                               cells.at(x, y + 1)};
      const bool is_whole = !std::isnan(std::accumulate(corners.begin(), corners.end(), 0.0));
      if (is_whole) length += length_in_square(corners, level);
      // The nodes of the quarters are at halves, from 0 to 2.
      const auto node = [&](int i, int j) {
        return mean({x + i / 2, y + j / 2, 1 + i % 2, 1 + j % 2});
      };
      for (int quarter = 0; quarter < 4 && !is_whole; ++quarter) {
        const int i = quarter % 2;
        const int j = quarter / 2;
        if (!std::isnan(cells.at(x + i, y + j)))
          length += length_in_square(
                        {node(i, j), node(i + 1, j), node(i + 1, j + 1), node(i, j + 1)}, level) /
                    2;
      }
    }
  }
  return length;
}

class TracedFeatures : public TableTest {
 protected:
  static Job traced(const std::string& kernel, const Cells& cells,
                    const std::map<std::string, Value>& parameters = {},
                    const RasterOptions& options = {}) {
    return job_with({{write_raster("in.tif", {cells}, options)}}, {step(kernel, parameters)});
  }

  Dice dice{11};
};

TEST_F(TracedFeatures, ContoursAreWholeAndAsLongAsEachSquaresParts) {
  const Cells cells({270, 262}, [&](std::int64_t x, std::int64_t y) {
    return dice.one_in(60) ? missing
                           : std::round(8 * std::sin(static_cast<double>(x) / 20) *
                                        std::cos(static_cast<double>(y) / 30)) +
                                 static_cast<double>(dice.between(0, 2)) / 2;
  });
  const FeatureTable table =
      table_in_tilings(traced("contours", cells, {{"interval", 4.0}, {"offset", 0.25}}), dice);
  const std::vector<double> levels = numbers_in(table, "level");
  std::map<double, double> lengths;
  std::set<std::pair<double, Position>> starts;
  std::vector<std::pair<double, Position>> ends;
  for (std::size_t i = 0; i < table.rows(); ++i) {
    const Path line = paths_in(table.shapes[i])[0][0];
    for (std::size_t j = 1; j < line.size(); ++j)
      lengths[levels[i]] += std::hypot(line[j][0] - line[j - 1][0], line[j][1] - line[j - 1][1]);
    if (line.front() == line.back()) continue;
    starts.emplace(levels[i], line.front());
    ends.emplace_back(levels[i], line.back());
  }
  EXPECT_EQ(lengths.size(), 5);
  for (const auto& [level, length] : lengths)
    EXPECT_NEAR(length, plain_contour_length(cells, level), 1e-5) << level;
  // Two lines meet only where missing cells do at their corners, which is seldom.
  EXPECT_LT(std::ranges::count_if(ends, [&](const auto& end) { return starts.contains(end); }), 5);
}

TEST_F(TracedFeatures, HigherGroundIsOnTheRightOnAnyGrid) {
  const Cells hill({3, 3}, {0, 0, 0, 0, 1, 0, 0, 0, 0});
  for (const double down : {-1.0, 1.0}) {
    const FeatureTable table = table_of(
        traced("contours", hill, {{"levels", "0.5"}}, {.transform = {{5e5, 1, 0, 5e6, 0, down}}}));
    ASSERT_EQ(table.rows(), 1);
    EXPECT_EQ(signed_area(paths_in(table.shapes[0])[0][0]), 0.5) << "clockwise on the map";
  }
  EXPECT_EQ(table_of(traced("contours", hill, {{"levels", "1"}})).rows(), 0)
      << "a peak at the level is no line";
  EXPECT_EQ(numbers_in(table_of(traced("contours", hill, {{"interval", 0.1}})), "level").at(2),
            0.3);
  EXPECT_FAILS(usage, "over 10000 levels",
               table_of(traced("contours", hill, {{"interval", 1e-5}})));
}

TEST_F(TracedFeatures, PolygonsAreValidAndAreTheRegions) {
  const Cells cells({263, 30}, [&](std::int64_t, std::int64_t) {
    return dice.one_in(12) ? missing : dice.between(0, 9) < 6 ? 1 : 2;
  });
  for (const bool diagonal : {false, true}) {
    const FeatureTable table =
        table_in_tilings(traced("polygons", cells, {{"diagonal", diagonal}}), dice);
    const auto [regions, sizes] = Land().regions(cells, diagonal);
    const std::vector<double> areas = numbers_in(table, "area");
    const std::vector<double> values = numbers_in(table, "value");
    std::set<double> seen;
    for (std::size_t i = 0; i < table.rows(); ++i) {
      ASSERT_TRUE(is_valid_shape(table.shapes[i])) << i;
      double area = 0;
      for (const Polygon& polygon : paths_in(table.shapes[i])) {
        area += area_of(polygon);
        // The cell at a shell's least vertex is the region's.
        const Position corner = std::ranges::min(polygon[0]);
        const Point cell{std::llround(corner[0]), std::llround(corner[1])};
        ASSERT_EQ(cells.at(cell.x, cell.y), values[i]);
        ASSERT_EQ(sizes.at(cell.x, cell.y), areas[i]);
        seen.insert(regions.at(cell.x, cell.y));
      }
      ASSERT_EQ(area, areas[i]);
      ASSERT_EQ(seen.size(), i + 1);
    }
    EXPECT_EQ(std::accumulate(areas.begin(), areas.end(), 0.0),
              std::ranges::count_if(cells.values, [](double value) { return value > 0; }));
  }
}

TEST_F(TracedFeatures, APolygonHasVerticesOnlyAtItsCornersInAWindowToo) {
  Job job = traced("polygons", surface({600, 300}, [](double, double) { return 3; }), {},
                   {.type = "Byte"});
  job.window = Rect{10, 20, 500, 270};
  const FeatureTable table = table_of(job);
  ASSERT_EQ(table.rows(), 1);
  EXPECT_EQ(paths_in(table.shapes[0])[0][0].size(), 5);
  EXPECT_EQ(cells_covering(paths_in(table.shapes[0])[0][0], 0), job.window);
  EXPECT_EQ(table.columns[0].type, ColumnType::integer);
}

class RowCollector final : public RowStream {
 public:
  using RowStream::RowStream;
  std::vector<double> rows;

 private:
  void take_rows(std::size_t /*band*/, std::int64_t /*first*/,
                 std::span<const double> cells) override {
    rows.insert(rows.end(), cells.begin(), cells.end());
  }
};

TEST(RowStreams, GiveRowsInOrderWhateverWaitsInAFile) {
  const Cells cells = terrain({50, 40});
  const Raster raster{{cells.size}, {{PixelType::float64}}, {16, 8}};
  const BlockGrid blocks(whole(cells.size), raster.block);
  std::vector<std::int64_t> order(static_cast<std::size_t>(blocks.count()));
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  JobContext context;
  RowCollector stream(raster, 3 * raster.block_bytes(), os::temporary_folder(), context);
  for (const std::int64_t index : order) {
    Cells block = cells.part({blocks[index].x, blocks[index].y, 16, 8});
    stream.encode(blocks[index], reinterpret_cast<std::byte*>(block.values.data()))();
  }
  EXPECT_EQ(stream.rows, cells.values);
}

}  // namespace
}  // namespace rasterproc::test
