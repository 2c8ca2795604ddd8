#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "raster/grid.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// The length of a unit that heights come in: metres or either foot. A band in millimetres, say, is
/// more likely to hold rainfall, so any other unit gives nothing.
std::optional<double> metres_per_height_unit(std::string_view unit);

/// How large a grid's cells are on the ground.
class Ground {
 public:
  /// `band_unit_metres` is the unit of the heights, if the band names one.
  Ground(const Grid& grid, std::optional<double> band_unit_metres);

  /// In the unit of the heights, so that a rise over it is a true gradient. On a geographic grid it
  /// is the size on the ellipsoid. A row outside the raster has the size of the nearest inside.
  [[nodiscard]] CellSize cell_size(std::int64_t row) const;

  /// Throws a usage error unless cells have one size, to within 1%, all over the raster.
  [[nodiscard]] double cells_from_metres(double metres) const;

  [[nodiscard]] bool varies_by_row() const { return transform_ && ellipsoid_; }
  /// The length of the unit of heights and of cell sizes.
  [[nodiscard]] double unit_metres() const { return height_unit_metres_; }
  /// On a geographic grid that is rotated too, that of the middle row.
  [[nodiscard]] Orientation orientation() const;

  /// Whether a geographic grid has rows at latitudes that do not exist.
  [[nodiscard]] bool passes_a_pole() const;

 private:
  [[nodiscard]] double latitude_radians(std::int64_t row) const;
  /// The geotransform, with its steps in metres at a row.
  [[nodiscard]] GeoTransform in_metres(std::int64_t row) const;
  [[nodiscard]] CellSize cell_metres(std::int64_t row) const;

  Size size_;
  std::optional<GeoTransform> transform_;
  std::optional<Ellipsoid> ellipsoid_;
  double map_unit_;
  double height_unit_metres_;
};

}  // namespace rasterproc
