// Each operation on the whole raster against a plain one in memory, on random rasters and tiles.

#include <cmath>
#include <iomanip>
#include <numbers>
#include <sstream>

#include "support/dice.hpp"
#include "support/faulty_driver.hpp"
#include "support/jobs.hpp"
#include "support/whole_references.hpp"

namespace rasterproc::test {
namespace {

/// Walls round a path that winds from the raster's corner to its middle.
bool is_spiral_wall(Size size, std::int64_t x, std::int64_t y) {
  const std::int64_t ring = std::min({x, y, size.width - 1 - x, size.height - 1 - y});
  return (ring % 2 == 0) != (x == ring && y == ring + 1);
}

class RandomRasters : public JobTest, public testing::WithParamInterface<unsigned> {
 protected:
  /// Whole numbers below `levels`: noise, plateaus or a spiral, and perhaps with holes.
  Cells random_cells(std::int64_t levels) {
    const std::int64_t kind = dice.between(0, 3);
    const std::int64_t patch = kind == 0 ? 1 : dice.between(2, 9);
    const std::int64_t hole_odds = dice.one_in(2) ? 1'000'000 : dice.between(3, 60);
    const Cells coarse(
        size, [&](auto, auto) { return static_cast<double>(dice.between(0, levels - 1)); });
    return {size, [&](std::int64_t x, std::int64_t y) {
              if (dice.one_in(hole_odds) && x + y > 0) return missing;
              if (kind == 3) return is_spiral_wall(size, x, y) ? static_cast<double>(levels) : 0;
              return dice.one_in(15) ? coarse.at(x, y) : coarse.at(x / patch, y / patch);
            }};
  }

  /// Expects the cells in the default tiles, in random ones, and in tiny ones.
  void expect_cells(const Step& step, const std::vector<Cells>& inputs,
                    const std::vector<Cells>& wanted, double tolerance = 0) {
    SCOPED_TRACE(step.kernel.info().name);
    Job job = job_with({}, {step});
    job.true_ground = false;
    for (const Cells& cells : inputs)
      job.inputs.push_back(
          {write_raster(std::to_string(job.inputs.size()) + ".tif", {cells}, options())});
    const Size tiny = size.area() < 400 ? Size{1, 1} : Size{dice.between(3, 6), dice.between(2, 5)};
    for (const std::optional<Size> tile : {std::optional<Size>(), {dice.size(20)}, {tiny}}) {
      job.resources.tile = tile;
      job.resources.threads = dice.between(1, 2);
      run(job);
      for (int band = 1; const Cells& cells : wanted) {
        const Cells got = read_raster("out.tif", band++);
        EXPECT_TRUE(tolerance > 0 ? agree(got, cells, tolerance) : same_bits(got, cells))
            << "band " << band - 1 << " in tiles of " << report.plan.tile.width << " x "
            << report.plan.tile.height;
      }
    }
  }

  [[nodiscard]] RasterOptions options() const {
    if (!land.wraps) return {.transform = {{0, land.width, 0, 0, 0, -land.height}}};
    const double half_turn = land.width * static_cast<double>(size.width) / 2;
    return {.transform = {{-half_turn, land.width, 0, 4 * land.height, 0, -land.height}},
            .crs = "+proj=eqc +R=" + precisely(half_turn / std::numbers::pi)};
  }

  static std::string precisely(double number) {
    return (std::ostringstream() << std::setprecision(17) << number).str();
  }

  void SetUp() override {
    if (GetParam() % 8 != 0) return;
    driver.emplace().poses_as_gpu = true;  // which has a work-item for each cell
    engine = Engine("gpu");
  }

  std::optional<FaultyDriver> driver;
  Dice dice{GetParam()};
  const bool wraps = GetParam() % 3 == 0;
  const Size size{dice.between(wraps ? 30 : 1, 45), dice.between(1, wraps ? 8 : 40)};
  const Land land = wraps ? Land{1 << 19, 1 << 19, true} : Land{2, dice.one_in(2) ? 2.0 : 3.0};
};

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
