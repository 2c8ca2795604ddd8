#include "whole/row_metric.hpp"

namespace rasterproc::operations {

RowMetric::RowMetric(const GroundMetric& ground, Size raster)
    : rows_(ground.is_uniform() ? 1 : raster.height) {
  const std::int64_t column = raster.width / 2;
  for (std::int64_t y = 0; Row & row : rows_) {
    const Position centre = centre_of({column, y});
    std::ranges::transform(steps, row.metres.begin(), [&](Point step) {
      const double half = static_cast<double>(step.x) / 2;
      return ground.metres_between({centre[0] - half, centre[1]},
                                   {centre[0] + half, centre[1] + static_cast<double>(step.y)});
    });
    std::ranges::transform(row.metres, row.per_metre.begin(), [](double metres) {
      return static_cast<float>(1 / std::max(metres, 1e-9));
    });
    ground.fill_areas({column, y++, 1, 1}, {&row.square_metres, 1}, 1);
    row.square_metres *= ground.unit_square_metres();
  }
}

}  // namespace rasterproc::operations
