#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/units.hpp"
#include "raster/grid.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// The metres in a radian of longitude, and in one of latitude, at a latitude in radians.
Position radians_at(const Ellipsoid& ellipsoid, double latitude);

/// How large a grid's cells are on the ground.
class Ground {
 public:
  /// `band_unit_metres` is the unit of the heights, if the band names one.
  Ground(const Grid& grid, std::optional<double> band_unit_metres);

  /// A cell's size in the unit of the heights, so that a rise over it is a true gradient. A
  /// geographic grid is measured on the ellipsoid. A row outside the raster counts as the nearest.
  [[nodiscard]] CellSize cell_size(std::int64_t row) const;

  /// Converts a distance to cells. Throws a usage error if cell sizes vary by more than 1%.
  [[nodiscard]] double cells_from_metres(double metres) const;

  /// The most cells that a length spans along a row and along a column. Nothing if cell sizes vary
  /// by no more than 1%.
  [[nodiscard]] std::optional<CellSize> uneven_cells(double metres) const;

  /// Converts lengths by these true cell sizes in metres, sampled all over the grid.
  void measure_lengths_by(std::vector<CellSize> sizes) { true_sizes_ = std::move(sizes); }

  [[nodiscard]] bool varies_by_row() const { return transform_ && ellipsoid_; }
  /// The metres in the unit of heights and cell sizes.
  [[nodiscard]] double unit_metres() const { return height_unit_metres_; }
  /// The directions of the grid's axes on the ground, taken at the middle row.
  [[nodiscard]] Orientation orientation() const;

  /// Whether a geographic grid has rows at latitudes that do not exist.
  [[nodiscard]] bool passes_a_pole() const;

 private:
  [[nodiscard]] double latitude_radians(std::int64_t row) const;
  /// The geotransform, with its steps in metres at a row.
  [[nodiscard]] GeoTransform in_metres(std::int64_t row) const;
  [[nodiscard]] CellSize cell_metres(std::int64_t row) const;

  /// The least size along each axis in metres, and the most along either.
  [[nodiscard]] std::pair<CellSize, double> size_range() const;

  std::vector<CellSize> true_sizes_;
  Size size_;
  std::optional<GeoTransform> transform_;
  std::optional<Ellipsoid> ellipsoid_;
  double map_unit_;
  double height_unit_metres_;
};

}  // namespace rasterproc
