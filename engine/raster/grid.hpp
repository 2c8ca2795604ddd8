// A raster's georeferencing, as plain values that do not depend on GDAL.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rasterproc/raster.hpp"

namespace rasterproc {

/// An x and a y, on the map or in columns and rows.
using Position = std::array<double, 2>;

inline Position centre_of(Point cell) {
  return {static_cast<double>(cell.x) + 0.5, static_cast<double>(cell.y) + 0.5};
}

/// Formats round a geotransform differently, so two that agree may be this many cells apart.
constexpr double grid_tolerance_cells = 0.01;

struct Ellipsoid {
  double semi_major_metres = 0;
  double flattening = 0;
};

/// How a grid lies on the globe if its rows are parallels, and its columns evenly spaced meridians.
struct Graticule {
  Ellipsoid ellipsoid;
  double column_radians = 0;
  std::vector<double> latitudes;  ///< Of each row's middle, in radians.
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
Position map_position(const GeoTransform& t, double column, double row);

/// The column and row, with their fractions, of a place on the map.
Position cell_position(const GeoTransform& t, Position on_map);

/// Whether a geotransform gives cells a finite origin and an area other than zero.
bool gives_area(const GeoTransform& t);

/// Whether the grid has a geotransform whose coordinates could be longitudes and latitudes.
bool fits_the_globe(const Grid& grid);

/// A grid without a geotransform gets the one by which its map coordinates are columns and rows.
Grid with_transform(Grid grid);

/// The grid of a window, with the georeferencing shifted to match.
Grid cropped(Grid grid, const Rect& window);

/// The grid with the same corner, without RPCs, and with cells `factor` times as wide and high. Its
/// size is unchanged.
Grid coarsened(Grid grid, Size factor);

/// Describes how two grids differ in size or position, ignoring the CRS, or gives nothing. Corners
/// need only agree to `tolerance_cells`, and longitudes may be a turn apart.
std::optional<std::string> difference(const Grid& a, const Grid& b,
                                      double tolerance_cells = grid_tolerance_cells);

/// The whole cells that cover some `positions`, which may overshoot a cell by `tolerance_cells`.
Rect cells_covering(std::span<const Position> positions, double tolerance_cells);

/// The cells of `lattice` that cover a grid of the same CRS. A lattice is a grid's cells continued
/// without end, so the result may lie outside its raster.
Rect cells_under(const GeoTransform& lattice, const Grid& grid);

/// The cells of `lattice` that are those of `grid`, if it has them. The CRS is ignored.
std::optional<Rect> place_on(const Grid& lattice, const Grid& grid);

/// A full turn of longitude, in the unit of a geographic CRS.
double turn_of(const Crs& crs);

/// What to add to the longitude `x` to come within half a turn of the grid's middle. 0 if the grid
/// is not geographic.
double turns_toward(const Grid& grid, double x);

/// The columns in a turn of longitude, if the grid is geographic and they are a whole number.
std::optional<std::int64_t> columns_per_turn(const Grid& grid);

}  // namespace rasterproc
