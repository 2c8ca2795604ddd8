// Lines that follow a store of directions from cell to cell.
#pragma once

#include "consumers/consumer.hpp"
#include "whole/cell_reader.hpp"
#include "whole/direction_codes.hpp"
#include "whole/row_metric.hpp"

namespace rasterproc {

/// A line through the centres of cells. It runs on beyond a global grid's seam, and so stays whole.
struct Course {
  explicit Course(Point start) : end(start), vertices{centre_of(start)} {}

  Point end;
  Path vertices;
  double metres = 0;
};

/// The paths that a store of ESRI's codes describes. For one thread.
class Courses {
 public:
  Courses(const ConsumerSetup& setup, const Store& directions, std::uint64_t allowance_bytes);

  /// The neighbour to which a cell points, if it points to one. That may lie beyond the seam.
  [[nodiscard]] std::optional<Point> next_of(Point cell);
  /// Adds the next cell, which there must be.
  void extend(Course& course);

  /// The same cell, within the raster if it lies beyond the seam.
  [[nodiscard]] Point wrapped(Point cell) const {
    return {period_ > 0 ? modulo(cell.x, period_) : cell.x, cell.y};
  }
  /// Whether the job's window and cutline leave a cell.
  [[nodiscard]] bool is_selected(Point cell);

 private:
  const ConsumerSetup& setup_;
  std::int64_t period_ = setup_.taken().period;
  operations::WaysByCode ways_ = operations::ways_on(setup_.kernel().ground.orientation);
  operations::RowMetric metric_{setup_.metric, setup_.grid.size};
  operations::CellReader<std::uint8_t> codes_;
  operations::SquareCache<std::vector<bool>> within_cutline_;
};

/// What a consumer is started with if it needs no sweep, but writes its rows from stores.
std::unique_ptr<Destination> without_cells(ConsumerRun run,
                                           std::function<void(const ConsumerRun&)> write);

}  // namespace rasterproc
