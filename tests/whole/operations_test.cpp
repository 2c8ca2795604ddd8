// Each operation on the whole raster against a plain one in memory, on random rasters and tiles.

#include <numeric>

#include "support/net.hpp"
#include "support/random_rasters.hpp"

namespace rasterproc::test {
namespace {

TEST_P(RandomRasters, Drainage) {
  const Cells dem = random_cells(dice.one_in(2) ? 4 : 50);
  const Cells filled = land.filled(dem);
  const Cells depth(size, [&](auto x, auto y) { return filled.at(x, y) - dem.at(x, y); });
  expect_cells({Kernel::find("fill_depressions"), {}, {"fill_depressions", "depth"}}, {dem},
               {filled, depth});
  const Cells& surface = dice.one_in(4) ? dem : filled;
  const Cells codes = land.directions(surface);
  expect_cells({Kernel::find("flow_direction")}, {surface}, {codes});
  expect_cells({Kernel::find("flow_accumulation")}, {codes}, {land.accumulation(codes)});
  expect_cells({Kernel::find("basins")}, {codes}, {land.basins(codes)});
  const Cells streams = random_cells(12);
  expect_cells({Kernel::find("downstream"), {{"threshold", 10}}}, {codes, streams, dem},
               {land.downstream(codes, streams, dem, 10)});
  expect_cells({Kernel::find("hand"), {{"threshold", 9}}}, {dem}, {land.hand(dem, 9)});
}

TEST_P(RandomRasters, Breaching) {
  const Cells dem = random_cells(dice.one_in(2) ? 4 : 50);
  const auto radius = static_cast<double>(dice.spread(1, 25));
  const double most_depth = dice.one_in(3) ? static_cast<double>(dice.between(0, 9)) : missing;
  Step breach{
      Kernel::find("breach_depressions"), {{"radius", radius}}, {"breach_depressions", "change"}};
  if (!std::isnan(most_depth)) breach.parameters["max_depth"] = most_depth;
  const Cells cut = land.breached(dem, radius, most_depth);
  expect_cells(breach, {dem},
               {cut, {size, [&](auto x, auto y) { return cut.at(x, y) - dem.at(x, y); }}});
}

TEST_P(RandomRasters, WaterIsSummedAndSpreadAndNoneIsLost) {
  const Cells dem = random_cells(dice.one_in(2) ? 4 : 50);
  const Cells surface = land.filled(dem);
  const Cells codes = land.directions(surface);
  Cells rain = random_cells(100);
  for (double& value : rain.values) value = (value - 20) / 8;
  expect_cells(step("flow_accumulation", {{"weights", file_of("rain", rain)}}), {codes},
               {land.accumulation(codes, rain)});

  const double exponent = dice.one_in(2) ? 1.1 : static_cast<double>(dice.between(0, 6));
  const Cells areas =
      cells_of(step("upslope_area", {{"conditioning", "fill"}, {"exponent", exponent}}), {dem})[0];
  EXPECT_TRUE(agree_in_ratio(areas, land.upslope_area(surface, exponent), 2e-5));
  double fallen = 0;
  double gone = 0;
  for (std::size_t cell = 0; cell < codes.values.size(); ++cell) {
    fallen += std::isnan(codes.values[cell]) ? 0 : land.width * land.height;
    gone += codes.values[cell] == 0 ? areas.values[cell] : 0;
  }
  EXPECT_NEAR(gone / fallen, 1, 1e-7);
}

TEST_P(RandomRasters, StreamsAndWatershedsAsCellsAndAsFeatures) {
  const Cells dem = random_cells(50);
  const Cells codes = land.directions(land.breached(dem));
  const Cells counts = land.accumulation(codes);
  const double threshold = size.area() < 200 ? 1 : 3;
  const Step streams = step("streams", {{"threshold", threshold}});
  expect_cells(streams, {dem}, {land.stream_orders(codes, threshold)});
  double length = 0;
  for (std::size_t cell = 0; cell < codes.values.size(); ++cell) {
    const auto way = std::ranges::find(ways, codes.values[cell], &Way::code);
    if (counts.values[cell] >= threshold && way != ways.end())
      length += std::hypot(way->x * land.width, way->y * land.height);
  }
  const FeatureTable lines = table_in_tilings(job_of(streams, {dem}), dice);
  const std::vector<double> lengths = numbers_in(lines, "length");
  EXPECT_NEAR(std::reduce(lengths.begin(), lengths.end()), length, 1e-9 * length);
  const std::vector<double> areas = numbers_in(lines, "area");
  for (std::size_t link = 0; const double next : numbers_in(lines, "next")) {
    EXPECT_TRUE(std::isnan(next) || areas.at(static_cast<std::size_t>(next) - 1) > areas[link]);
    ++link;
  }

  const std::vector gauges{random_valid_cell(dem), random_valid_cell(dem), random_valid_cell(dem)};
  const Step watersheds = step("watersheds", {{"points", file_of("gauges", gauges)}, {"snap", 0}});
  const Cells numbers = land.watersheds(codes, gauges);
  expect_cells(watersheds, {dem}, {numbers});
  for (double number = 0;
       const double area : numbers_in(table_in_tilings(job_of(watersheds, {dem}), dice), "area"))
    EXPECT_EQ(area / land.width / land.height, std::ranges::count(numbers.values, ++number));
}

TEST_P(RandomRasters, Travel) {
  Cells friction = random_cells(dice.one_in(2) ? 2 : 50);
  for (double& value : friction.values) value += 1;
  const std::int64_t odds = dice.spread(20, 1000);
  const Cells sources(size, [&](auto x, auto y) {
    return x + y == 0 || dice.one_in(odds) ? static_cast<double>(dice.between(1, 9)) : 0;
  });
  Step travel{Kernel::find("cost_distance"),
              {{"sources", file_of("sources", sources)}},
              {"cost_distance", "nearest", "back"}};
  const std::vector<Cells> got = cells_of(travel, {friction});
  const std::pair<Cells, Cells> wanted = land.travel(friction, sources);
  EXPECT_TRUE(agree_in_ratio(got[0], wanted.first, 1e-6));
  EXPECT_TRUE(same_bits(got[1], wanted.second));
  EXPECT_TRUE(same_bits(land.downstream(got[2], sources, sources, 1), wanted.second));

  const Point start = random_valid_cell(wanted.first);
  const FeatureTable path = table_in_tilings(
      job_of(step("cost_paths",
                  {{"sources", "sources.tif"}, {"points", file_of("start", std::vector{start})}}),
             {friction}),
      dice);
  EXPECT_EQ(static_cast<float>(numbers_in(path, "cost").at(0)), got[0].at(start.x, start.y));

  const double most = wanted.first.at(start.x, start.y) + 0.001;
  travel.parameters["max_cost"] = most;
  expect_cells(travel, {friction}, {{size, [&](auto x, auto y) {
                                       return wanted.first.at(x, y) <= most ? got[0].at(x, y)
                                                                            : missing;
                                     }}});

  const Cells dem(
      size, [&](auto, auto) { return land.width * static_cast<double>(dice.between(0, 8)) / 16; });
  EXPECT_TRUE(agree_in_ratio(
      cells_of(step("cost_distance", {{"sources", "sources.tif"}, {"dem", file_of("dem", dem)}}),
               {friction})[0],
      land.travel(friction, sources, &dem).first, 1e-5));
}

TEST_P(RandomRasters, FreeGroundLeadsBackToASourceWithoutACircle) {
  const Cells friction = random_cells(2);
  const Cells sources(size,
                      [&](auto x, auto y) { return x + y == 0 || dice.one_in(200) ? 1 + x : 0; });
  const std::vector<Cells> got = cells_of({Kernel::find("cost_distance"),
                                           {{"sources", file_of("sources", sources)}},
                                           {"cost_distance", "nearest", "back"}},
                                          {friction});
  EXPECT_TRUE(agree_in_ratio(got[0], land.travel(friction, sources).first, 1e-6));
  EXPECT_TRUE(same_bits(land.downstream(got[2], sources, sources, 1), got[1]));
}

TEST_P(RandomRasters, ObserversAddUp) {
  Cells dem = random_cells(50);
  for (double& height : dem.values) height *= land.width / 16;
  const std::vector observers{random_valid_cell(dem), random_valid_cell(dem)};
  const auto view_of = [&](const std::vector<Point>& cells) {
    return cells_of({Kernel::find("viewshed"),
                     {{"observers", file_of("eyes", cells)}, {"height", land.width}},
                     {"viewshed", "needed"}},
                    {dem});
  };
  const std::vector<Cells> one = view_of({observers[0]});
  const std::vector<Cells> other = view_of({observers[1]});
  const std::vector<Cells> both = view_of(observers);
  EXPECT_TRUE(same_bits(both[0], {size, [&](auto x, auto y) {
                                    return std::isnan(dem.at(x, y))
                                               ? missing
                                               : (one[1].at(x, y) == 0) + (other[1].at(x, y) == 0);
                                  }}));
  EXPECT_TRUE(same_bits(both[1], {size, [&](auto x, auto y) {
                                    return std::min(one[1].at(x, y), other[1].at(x, y));
                                  }}));
}

TEST_P(RandomRasters, Regions) {
  for (const bool diagonal : {false, true}) {
    const Cells classes = random_cells(dice.between(2, 6));
    const auto [numbers, sizes] = land.regions(classes, diagonal);
    expect_cells({Kernel::find("regions"), {{"diagonal", diagonal}}, {"regions", "size"}},
                 {classes}, {numbers, sizes});
    const auto least = static_cast<double>(dice.spread(2, 200));
    expect_cells({Kernel::find("sieve"), {{"diagonal", diagonal}, {"min_size", least}}}, {classes},
                 {land.sieved(classes, least, diagonal)});
  }
}

TEST_P(RandomRasters, Distances) {
  const std::int64_t odds = dice.spread(2, 300);
  Cells band = random_cells(9);
  for (double& value : band.values) value *= dice.one_in(odds) ? 1 : 0;
  band.values[static_cast<std::size_t>(dice.between(0, size.area() - 1))] = 7;
  const auto [lengths, values] = land.distances(band);
  expect_cells({Kernel::find("distance"), {}, {"distance", "nearest"}}, {band}, {lengths, values},
               1e-5 * land.width);
}

INSTANTIATE_TEST_SUITE_P(Seeded, RandomRasters, testing::Range(1U, 25U));

}  // namespace
}  // namespace rasterproc::test
