// Areas and lengths on the ground, for the tables and features that report them.
#pragma once

#include <span>

#include "raster/places.hpp"

namespace rasterproc {

/// Measures a grid in metres: on the ellipsoid if it is in degrees, and else on the map, unless it
/// is told the true ground. Any thread may use it.
class GroundMetric {
 public:
  /// `true_ground` may be null, and otherwise must outlive it.
  GroundMetric(const Grid& grid, const Places* true_ground);

  /// Whether all cells are alike.
  [[nodiscard]] bool is_uniform() const { return !ellipsoid_ && true_ground_ == nullptr; }
  /// The square metres in the unit of areas, which is a cell if all are alike.
  [[nodiscard]] double unit_square_metres() const { return unit_square_metres_; }

  /// Writes each cell's area, with `pitch` from one row to the next. A cell's is the same whichever
  /// others are asked for.
  void fill_areas(const Rect& cells, std::span<double> areas, std::int64_t pitch) const;

  /// The length of a straight line on the grid, which should be short unless the cells are alike.
  [[nodiscard]] double metres_between(const Position& from, const Position& to) const;

 private:
  [[nodiscard]] double area_on_ellipsoid(double column, double row) const;
  void fill_true_areas(const Rect& cells, std::span<double> areas, std::int64_t pitch) const;

  GeoTransform steps_;  ///< The geotransform in metres, or in radians if there is an ellipsoid.
  std::optional<Ellipsoid> ellipsoid_;
  const Places* true_ground_;
  double unit_square_metres_;
};

}  // namespace rasterproc
