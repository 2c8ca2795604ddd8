// A raster's georeferencing, as plain values that do not depend on GDAL.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rasterproc/raster.hpp"

namespace rasterproc {

struct Ellipsoid {
  double semi_major_metres = 0;
  double flattening = 0;
};

struct Crs {
  std::string wkt;  ///< Empty if there is no CRS.
  std::string name{};
  std::optional<Ellipsoid> ellipsoid{};  ///< Only if map x and y are longitude and latitude.
  double unit = 1;  ///< The map unit: in radians if there is an ellipsoid, else in metres.
  std::optional<double> vertical_unit_metres{};
  double epoch = 0;  ///< The coordinate epoch of a dynamic CRS, or 0.
  /// The directions, as (east, north), in which map x and map y grow.
  std::array<double, 2> x_axis{1, 0};
  std::array<double, 2> y_axis{0, 1};

  [[nodiscard]] bool has_unusual_axes() const { return x_axis[0] != 1 || y_axis[1] != 1; }
};

struct ControlPoint {
  std::string id;
  double column = 0;
  double row = 0;
  double x = 0;
  double y = 0;
  double z = 0;
};

/// A raster's size and its place on the ground.
struct Grid {
  Size size;
  std::optional<GeoTransform> transform{};
  Crs crs{};  ///< The CRS of the transform, or else of the control points.
  std::vector<ControlPoint> control_points{};
  std::vector<std::string> rpc{};  ///< GDAL's RPC metadata, as "KEY=VALUE".
  bool cells_are_points = false;
  bool has_geolocation = false;  ///< Whether it has geolocation arrays, which no output keeps.
  /// The "KEY=VALUE" metadata from which `crs` got its unit, if it has no WKT.
  std::vector<std::string> axis_units{};
};

/// The map coordinates of a place that is given in columns and rows.
std::array<double, 2> map_position(const GeoTransform& t, double column, double row);

/// Whether a geotransform gives cells a finite origin and an area other than zero.
bool gives_area(const GeoTransform& t);

/// Whether the grid has a geotransform whose coordinates could be longitudes and latitudes.
bool fits_the_globe(const Grid& grid);

/// The grid of a window, with the georeferencing shifted to match.
Grid cropped(Grid grid, const Rect& window);

/// The grid with the same corner, and cells `factor` times as wide and high. Its size is unchanged.
Grid coarsened(Grid grid, int factor);

/// Describes how two grids differ in size or position, ignoring the CRS, or gives nothing. Corners
/// need only agree to `tolerance_cells`, since formats round a geotransform differently, and
/// longitudes may be a turn apart.
std::optional<std::string> difference(const Grid& a, const Grid& b, double tolerance_cells = 0.01);

}  // namespace rasterproc
