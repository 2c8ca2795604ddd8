// Takes positions from one grid to another, exactly.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "raster/grid.hpp"

namespace rasterproc {

/// The length of 360 degrees of longitude along a CRS's x, if that is the same everywhere: in a
/// geographic CRS, and in a cylindrical projection such as Mercator's.
std::optional<double> turn_along_x(const Crs& crs);

/// GDAL's transformer, for one thread at a time. A position that has no place becomes NaN.
class GridTransformer {
 public:
  /// Between the columns and rows of two grids. Messages call the source `name`.
  GridTransformer(const Grid& source, const Grid& target, const std::string& name);
  /// Between the columns and rows of a grid and the coordinates of a CRS.
  GridTransformer(const Grid& source, const Crs& target, const std::string& name);

  void to_source(std::span<Position> positions) const { apply(true, positions); }
  void to_target(std::span<Position> positions) const { apply(false, positions); }

  /// Gives the target another geotransform.
  void move_target(GeoTransform transform);

  /// The argument for GDALGenImgProjTransform.
  [[nodiscard]] void* handle() const { return handle_.get(); }

 private:
  void apply(bool is_to_source, std::span<Position> positions) const;

  std::unique_ptr<void, void (*)(void*)> handle_;
};

/// Whether positions go from one grid to the other by more than their geotransforms.
bool is_reprojected(const Grid& source, const Grid& target);

}  // namespace rasterproc
