#pragma once

#include "raster/ground_metric.hpp"
#include "whole/tiling.hpp"

namespace rasterproc::operations {

/// The lengths of steps and the areas of cells, on a grid where they change only from row to row.
class RowMetric {
 public:
  struct Row {
    std::array<double, 8> metres;    ///< By way. A step is as long as the one back.
    std::array<float, 8> per_metre;  ///< Their reciprocals.
    double square_metres;
  };

  RowMetric(const GroundMetric& ground, Size raster);

  [[nodiscard]] bool is_uniform() const { return rows_.size() == 1; }
  /// A row outside the raster counts as the nearest.
  const Row& operator[](std::int64_t y) const {
    return rows_[std::clamp<std::int64_t>(y, 0, std::ssize(rows_) - 1)];
  }

 private:
  Values<Row> rows_;
};

}  // namespace rasterproc::operations
