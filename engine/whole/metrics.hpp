// Distances between the centres of cells, in the two forms that an exact distance transform needs.
#pragma once

#include <cmath>

#include "raster/grid.hpp"
#include "whole/tiling.hpp"

namespace rasterproc::operations {

/// Where a cell lies, as seen from a column.
struct Offset {
  int row = 0;
  int columns = 0;
};

/// What kernels/distance.cl needs to tell which of two cells is the nearer. Whatever must be more
/// precise than a float is an integer.
struct MetricTables {
  struct Numbers {
    /// On a plane, a row's height and a column's width, squared, in some unit. Otherwise 0.
    std::int64_t down = 0;
    std::int64_t across = 0;
    std::int64_t turn = std::int64_t{1} << 62;  ///< Round the globe, in 65,536ths of a column.
    std::int64_t key_bits = 0;
  };

  Numbers numbers;
  /// Two for each row. The first is a key that rises from row to row: on a plane the row's number,
  /// and otherwise 2^key_bits times its latitude's tangent. The second is 2^61 times the sine.
  std::vector<std::int64_t> rows;
  std::vector<double> cosines{0};     ///< For each row.
  std::vector<double> haversines{0};  ///< For each number of columns.
};

inline bool is_on_ellipsoid(const Grid& grid) { return grid.transform && grid.crs.ellipsoid; }

/// Throws a usage error for a grid that suits neither metric.
void check_can_be_measured(const Grid& grid);

/// Measures in the unit of the CRS.
class PlaneMetric {
 public:
  PlaneMetric(const Grid& grid, bool wraps);

  [[nodiscard]] bool goes_round() const { return wraps_; }
  [[nodiscard]] MetricTables tables() const;

  [[nodiscard]] double distance(int row, const Offset& to) const {
    const double rows = to.row - row;
    return unit_ * std::sqrt(down_ * rows * rows + across_[to.columns]);
  }

 private:
  Size size_;
  bool wraps_;
  double unit_ = 1;        ///< Square cells count as 1 x 1, so that ties are exact.
  double down_ = 1;        ///< A row's height, squared.
  double right_ = 1;       ///< A column's width, squared.
  Values<double> across_;  ///< For each number of columns, the way across them, squared.
};

/// Measures in metres. The nearest cell is chosen on the sphere of geocentric latitudes, which has
/// the ellipsoid's angles, and the way to it is measured by Lambert's formula.
class EllipsoidMetric {
 public:
  EllipsoidMetric(const Grid& grid, const Graticule& graticule, bool wraps);

  /// A grid that spans over half the globe may be crossed sooner the other way round.
  [[nodiscard]] bool goes_round() const { return goes_round_; }
  [[nodiscard]] MetricTables tables() const;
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

  Ellipsoid ellipsoid_;
  double turn_columns_;
  bool goes_round_;
  Values<double> haversines_;
  Values<Latitudes> rows_;
};

}  // namespace rasterproc::operations
