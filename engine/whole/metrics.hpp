// Distances between the centres of cells, in the two forms that an exact distance transform needs.
#pragma once

#include <cmath>

#include "raster/grid.hpp"
#include "whole/tiling.hpp"

namespace rasterproc::operations {

/// Where a cell lies, as seen from a column.
struct Offset {
  int row = 0;
  double across = 0;  ///< A metric's term for the columns between.
};

inline bool is_on_ellipsoid(const Grid& grid) { return grid.transform && grid.crs.ellipsoid; }

/// Throws a usage error for a grid that suits neither metric.
void check_can_be_measured(const Grid& grid);

/// Measures in the unit of the CRS.
class PlaneMetric {
 public:
  PlaneMetric(const Grid& grid, bool wraps);

  [[nodiscard]] bool goes_round() const { return wraps_; }
  /// The term of a distance for that many columns. From any row, a larger term is further away.
  [[nodiscard]] double across(int columns) const { return across_[columns]; }

  /// Past this row of the column, `later` is the nearer.
  [[nodiscard]] double parting_row(const Offset& earlier, const Offset& later) const {
    const double apart = down_ * (later.row - earlier.row);
    return (apart * (static_cast<double>(later.row) + earlier.row) +
            (later.across - earlier.across)) /
           (2 * apart);
  }

  [[nodiscard]] double distance(int row, const Offset& to) const {
    const double rows = to.row - row;
    return unit_ * std::sqrt(down_ * rows * rows + to.across);
  }

 private:
  bool wraps_;
  double unit_ = 1;  ///< Square cells count as 1 x 1, so that ties are exact.
  double down_ = 1;  ///< A row's height, squared.
  Values<double> across_;
};

/// Measures in metres. The nearest cell is chosen on the sphere of geocentric latitudes, which has
/// the ellipsoid's angles, and the way to it is measured by Lambert's formula.
class EllipsoidMetric {
 public:
  EllipsoidMetric(const Grid& grid, const Graticule& graticule, bool wraps);

  /// A grid that spans over half the globe may be crossed sooner the other way round.
  [[nodiscard]] bool goes_round() const { return goes_round_; }
  [[nodiscard]] double across(int columns) const { return haversines_[columns]; }
  [[nodiscard]] double parting_row(const Offset& earlier, const Offset& later) const;
  [[nodiscard]] double distance(int row, const Offset& to) const;

 private:
  struct Angle {
    double sine = 0;
    double cosine = 1;
  };
  struct Latitudes {
    Angle geocentric;
    Angle reduced;
    Angle half_reduced;
  };

  [[nodiscard]] double row_at(double latitude) const;

  Ellipsoid ellipsoid_;
  std::vector<double> latitudes_;
  bool goes_round_;
  Values<double> haversines_;
  Values<Latitudes> rows_;
};

}  // namespace rasterproc::operations
