#include "support/random_rasters.hpp"

#include <fmt/format.h>

#include <numbers>

namespace rasterproc::test {
namespace {

/// Walls round a path that winds from the raster's corner to its middle.
bool is_spiral_wall(Size size, std::int64_t x, std::int64_t y) {
  const std::int64_t ring = std::min({x, y, size.width - 1 - x, size.height - 1 - y});
  return (ring % 2 == 0) != (x == ring && y == ring + 1);
}

}  // namespace

void RandomRasters::SetUp() {
  if (GetParam() % 8 != 0) return;
  driver.emplace().poses_as_gpu = true;  // which has a work-item for each cell
  engine = Engine("gpu");
}

Cells RandomRasters::random_cells(std::int64_t levels) {
  const std::int64_t kind = dice.between(0, 3);
  const std::int64_t patch = kind == 0 ? 1 : dice.between(2, 9);
  const std::int64_t hole_odds = dice.one_in(2) ? 1'000'000 : dice.between(3, 60);
  const Cells coarse(size,
                     [&](auto, auto) { return static_cast<double>(dice.between(0, levels - 1)); });
  return {size, [&](std::int64_t x, std::int64_t y) {
            if (dice.one_in(hole_odds) && x + y > 0) return missing;
            if (kind == 3) return is_spiral_wall(size, x, y) ? static_cast<double>(levels) : 0;
            return dice.one_in(15) ? coarse.at(x, y) : coarse.at(x / patch, y / patch);
          }};
}

Point RandomRasters::random_valid_cell(const Cells& cells) {
  while (true) {
    const Point cell{dice.between(0, size.width - 1), dice.between(0, size.height - 1)};
    if (!std::isnan(cells.at(cell.x, cell.y))) return cell;
  }
}

RasterOptions RandomRasters::options() const {
  if (!land.wraps) return {.transform = {{0, land.width, 0, 0, 0, -land.height}}};
  const double half_turn = land.width * static_cast<double>(size.width) / 2;
  return {.transform = {{-half_turn, land.width, 0, 4 * land.height, 0, -land.height}},
          .crs = fmt::format("+proj=eqc +R={}", half_turn / std::numbers::pi)};
}

std::string RandomRasters::file_of(const std::string& name, const Cells& cells) const {
  return write_raster(name + ".tif", {cells}, options());
}

std::string RandomRasters::file_of(const std::string& name, const std::vector<Point>& cells) const {
  const GeoTransform grid = options().transform.value();
  std::string text = "x,y\n";
  for (const auto& [x, y] : cells)
    text += fmt::format("{},{}\n", grid[0] + (static_cast<double>(x) + 0.5) * grid[1],
                        grid[3] + (static_cast<double>(y) + 0.5) * grid[5]);
  return write_text(name + ".csv", text);
}

Job RandomRasters::job_of(const Step& step, const std::vector<Cells>& inputs) const {
  Job job = job_with({}, {step});
  job.true_ground = false;
  for (const Cells& cells : inputs)
    job.inputs.push_back({file_of(std::to_string(job.inputs.size()), cells)});
  return job;
}

std::vector<Cells> RandomRasters::cells_of(const Step& step, const std::vector<Cells>& inputs) {
  Job job = job_of(step, inputs);
  std::vector<Cells> first;
  const Size tiny = size.area() < 400 ? Size{1, 1} : Size{dice.between(3, 6), dice.between(2, 5)};
  for (const std::optional<Size> tile : {std::optional<Size>(), {dice.size(20)}, {tiny}}) {
    job.resources.tile = tile;
    job.resources.threads = dice.between(1, 2);
    run(job);
    for (std::size_t band = 0; band < std::max<std::size_t>(step.outputs.size(), 1); ++band) {
      const Cells got = read_raster("out.tif", static_cast<int>(band) + 1);
      if (!tile) first.push_back(got);
      EXPECT_TRUE(same_bits(got, first[band]))
          << step.kernel.info().name << ", band " << band + 1 << " in tiles of "
          << report.plan.tile.width << " x " << report.plan.tile.height;
    }
  }
  return first;
}

void RandomRasters::expect_cells(const Step& step, const std::vector<Cells>& inputs,
                                 const std::vector<Cells>& wanted, double tolerance) {
  const std::vector<Cells> got = cells_of(step, inputs);
  for (std::size_t band = 0; band < wanted.size(); ++band)
    EXPECT_TRUE(tolerance > 0 ? agree(got.at(band), wanted[band], tolerance)
                              : same_bits(got.at(band), wanted[band]))
        << step.kernel.info().name << ", band " << band + 1;
}

testing::AssertionResult agree_in_ratio(const Cells& got, const Cells& wanted, double share) {
  const auto logarithms = [](const Cells& cells) {
    return Cells(cells.size, [&](auto x, auto y) { return std::log(cells.at(x, y) + 1e-30); });
  };
  return agree(logarithms(got), logarithms(wanted), share);
}

}  // namespace rasterproc::test
