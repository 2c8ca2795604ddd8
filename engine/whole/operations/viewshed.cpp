//! rasterproc 1
//! about  How many observers can see each cell, over a curved Earth.
//! input  dem "Elevation, with any trees and buildings that hide things"
//! output viewshed uint16 nodata 65535 "The number of observers that see a target there; 0 beyond every radius"
//! output needed float32 unit_of dem "The least height above the ground at which one would; missing beyond every radius"
//! any_grid
//! param  observers features "Points, a table with columns x and y or lon and lat, or X,Y"
//! param  height height = "2" "Of an observer above the ground"
//! param  target_height height = "0" "Of what it looks at, above the ground"
//! param  radius distance in [1, inf) optional "How far an observer sees; by default without limit. Nothing beyond is read"
//! param  refraction float = 0.14285714285714285 in [-10, 10] "How much the air bends a sight line, as a share of the Earth's curve"
//! measures_ground
//! whole_raster

#include "core/fail.hpp"
#include "whole/metrics.hpp"
#include "whole/row_metric.hpp"
#include "whole/sight.hpp"

namespace rasterproc::operations {
namespace {

constexpr double earth_radius_metres = 6'371'000;

class Viewing {
 public:
  explicit Viewing(WholeRaster& raster) : raster_(raster) {}

  void run() {
    std::vector<Rect> cells;
    for (const Sites::Spot& spot : sites_.spots())
      add_cells_in_view(observers_.emplace_back(observer_at(spot)), cells);
    raster_.need(0, cells);
    stand_on_ground();
    TileStates results(raster_);
    Sight(raster_, observers_, results).look();
    std::multimap<std::int64_t, Point> own_cells;
    for (const Observer& observer : observers_) {
      const Point cell{observer.cell[0], observer.cell[1]};
      own_cells.emplace(raster_.tiling.tiles().index_at(cell), cell);
    }
    raster_.sweep_on_host([&](const Tile& tile) { finish(tile, results, own_cells); });
  }

 private:
  [[nodiscard]] Observer observer_at(const Sites::Spot& spot) const {
    const double unit = raster_.height_metres[0];
    const auto [x, y] = spot.cell;
    const ByAxis<double> metres{metric_[y].metres[0],
                                (metric_[y].metres[1] + metric_[y].metres[3]) / 2};
    const double bend = (1 - raster_.numbers.at("refraction")) / (2 * earth_radius_metres) / unit;
    const double radius = raster_.numbers.at("radius_metres");
    const double cells =
        std::isnan(raster_.numbers.at("radius")) ? HUGE_VAL : raster_.numbers.at("radius");
    Observer observer{{x, y},
                      static_cast<float>(sites_.lengths.at("height")[spot.number] / unit),
                      static_cast<float>(sites_.lengths.at("target_height")[spot.number] / unit),
                      {bend * metres[0] * metres[0], bend * metres[1] * metres[1]},
                      {cells, cells}};
    if (radius > 0) {
      observer.radius = {radius / metres[0], radius / metres[1]};
      const double most = 0.5 / observer.radius[1];
      observer.stretch = std::clamp(
          (metric_[y + 1].metres[0] - metric_[y - 1].metres[0]) / metres[0] / 4, -most, most);
    }
    const auto [width, height] = raster_.tiling.raster();
    observer.extent = {{{x, width - 1 - x}, {y, height - 1 - y}}};
    if (raster_.tiling.wraps()) observer.extent[0] = {width / 2, (width - 1) / 2};
    for (std::size_t axis = 0; axis < 2; ++axis) {
      for (std::int64_t& side : observer.extent[axis])
        side = static_cast<std::int64_t>(
            std::min(static_cast<double>(side), observer.half_chord(axis, 0)));
    }
    return observer;
  }

  /// Adds the rows of blocks that it sees, with the cells that the outermost rays pass between.
  void add_cells_in_view(const Observer& observer, std::vector<Rect>& cells) const {
    constexpr std::int64_t margin = 3;
    const Size size = raster_.tiling.raster();
    const std::int64_t step = raster_.budget.block.height;
    const auto [x, y] = observer.cell;
    const std::int64_t top = std::max<std::int64_t>(y - observer.extent[1][0] - margin, 0);
    for (std::int64_t row = round_down(top, step); row <= y + observer.extent[1][1] + margin;
         row += step) {
      const std::int64_t away =
          std::max({row - y - margin, y - (row + step - 1) - margin, std::int64_t{0}});
      const auto half = margin + static_cast<std::int64_t>(
                                     std::min(observer.half_chord(0, static_cast<double>(away)),
                                              static_cast<double>(size.width)));
      for (const std::int64_t turn : {-1, 0, 1}) {
        const Rect part =
            intersection({x - half + turn * size.width, row, 2 * half + 1, step}, whole(size));
        if (!part.empty() && (turn == 0 || raster_.tiling.wraps())) cells.push_back(part);
      }
    }
  }

  /// Adds the ground's height to each eye's, and leaves out those that stand on a missing cell.
  void stand_on_ground() {
    raster_.in_parallel(std::ssize(observers_), [&](std::int64_t i) {
      Observer& observer = observers_[i];
      double ground = 0;
      raster_.inputs[0]->read(
          {&ground, PixelType::float64, {observer.cell[0], observer.cell[1], 1, 1}, 1});
      observer.eye = static_cast<float>(ground + observer.eye);
    });
    const auto has_no_ground = [](const Observer& observer) { return std::isnan(observer.eye); };
    const auto first = std::ranges::find_if(observers_, has_no_ground);
    if (first == observers_.end()) return;
    const Sites::Spot& spot = sites_.spots()[static_cast<std::size_t>(first - observers_.begin())];
    const auto count = static_cast<std::int64_t>(std::erase_if(observers_, has_no_ground));
    if (observers_.empty())
      fail(ErrorKind::input,
           "{}: it lies on a missing cell, in column {}, row {}, and so has no height",
           sites_.name_of(spot), spot.cell.x, spot.cell.y);
    raster_.context.warn("{} lies on a missing cell, and is left out{}", sites_.name_of(spot),
                         and_others(count - 1));
  }

  void finish(const Tile& tile, TileStates& states,
              const std::multimap<std::int64_t, Point>& own_cells) {
    const bool has_needed = raster_.outputs[1] != nullptr;
    TileStates::Lease lease(states, tile.number);
    lease.drop();
    const Sight::Results results(lease, tile, has_needed);
    for (auto [own, end] = own_cells.equal_range(tile.number); own != end; ++own) {
      ++results.counts[tile.cell_of(own->second)];
      if (has_needed) results.needed[tile.cell_of(own->second)] = 0;
    }
    save_cells(raster_.outputs[0], tile.cells, [&](std::int64_t x, std::int64_t y) {
      const int count = results.counts[tile.cell_of({x, y})];
      return count < 0 ? NAN : static_cast<float>(count);
    });
    save_cells(raster_.outputs[1], tile.cells, [&](std::int64_t x, std::int64_t y) {
      const float height = results.needed[tile.cell_of({x, y})];
      return std::isinf(height) ? NAN : height;
    });
  }

  WholeRaster& raster_;
  const Sites& sites_ = *raster_.sites.at("observers");
  const RowMetric metric_{raster_.metric, raster_.tiling.raster()};
  Values<Observer> observers_;
};

void suit_to_sight(Operation& operation, const Numbers& numbers) {
  operation.state_bytes = sizeof(int) + (numbers.at("gives_needed") != 0 ? sizeof(float) : 0);
  operation.reads_on_demand = !std::isnan(numbers.at("radius"));
}

}  // namespace

extern const Operation viewshed{.run = [](WholeRaster& raster) { Viewing(raster).run(); },
                                .sweeps = 5,
                                .planes = {.other_bytes = 8},
                                .window = Sight::window,
                                .features = Wanted::some_points,
                                .check = check_can_be_measured,
                                .suit = suit_to_sight};

}  // namespace rasterproc::operations
