#include "whole/outlets.hpp"

#include <numeric>

#include "core/fail.hpp"
#include "whole/cell_reader.hpp"

namespace rasterproc::operations {
namespace {

std::optional<Point> snapped_cell(const Sites::Spot& gauge, CellReader<double>& upstream,
                                  const Numbers& numbers, const GroundMetric& metric) {
  const double metres = numbers.at("snap_metres");
  const Position& at = gauge.at;
  const auto side = [&](double dx, double dy) {
    return metres > 0 ? metric.metres_between({at[0] - dx, at[1] - dy}, {at[0] + dx, at[1] + dy})
                      : 1;
  };
  const Position sides{side(0.5, 0), side(0, 0.5)};
  const double radius = metres > 0 ? metres : numbers.at("snap");
  const Rect near =
      grown({gauge.cell.x, gauge.cell.y, 1, 1},
            {std::llround(numbers.at("snap_x")) + 1, std::llround(numbers.at("snap_y")) + 1});
  const auto for_each_candidate = [&](const auto& take) {
    for (Point cell{near.x, near.y}; cell.y < near.bottom(); ++cell.y) {
      for (cell.x = near.x; cell.x < near.right(); ++cell.x) {
        const auto [x, y] = centre_of(cell);
        const double way = std::hypot((x - at[0]) * sides[0], (y - at[1]) * sides[1]);
        if (way <= radius * (1 + 1e-9) || cell == gauge.cell) take(cell, way, upstream(cell));
      }
    }
  };
  double greatest = 0;
  for_each_candidate([&](Point, double, double value) { greatest = std::fmax(greatest, value); });
  std::optional<Point> nearest;
  double shortest = HUGE_VAL;
  for_each_candidate([&](Point cell, double way, double value) {
    if (!(value >= greatest / 2 && way < shortest * (1 - 1e-9))) return;
    nearest = cell;
    shortest = way;
  });
  return nearest;
}

}  // namespace

std::vector<Outlet> outlets_of(const Sites& gauges, const Store& upstream, bool wraps,
                               const Numbers& numbers, const GroundMetric& metric,
                               JobContext& context) {
  const std::vector<Sites::Spot>& spots = gauges.spots();
  const BlockGrid squares(upstream.blocks().region(), cached_square);
  std::vector<std::size_t> order(spots.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) { return squares.index_at(spots[i].cell); });
  CellReader<double> reader(upstream, wraps, 0);
  std::vector<Outlet> outlets(spots.size());
  for (const std::size_t i : order) {
    context.check_stop();
    const Sites::Spot& gauge = spots[i];
    const std::optional<Point> cell = snapped_cell(gauge, reader, numbers, metric);
    if (!cell)
      fail(ErrorKind::input,
           "{}: it lies on missing cells, in column {}, row {}; move it, or give a larger 'snap'",
           gauges.name_of(gauge), gauge.cell.x, gauge.cell.y);
    outlets[i] = {{modulo(cell->x, squares.region().width), cell->y},
                  metric.metres_between(gauge.at, centre_of(*cell))};
  }
  return outlets;
}

}  // namespace rasterproc::operations
