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
  double unit = 1;  ///< Of map x and y: in radians if they are, else in metres.
  std::optional<double> vertical_unit_metres{};
  double epoch = 0;  ///< Of the coordinates in a dynamic CRS, or 0.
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
  Crs crs{};  ///< Of the transform, or else of the control points.
  std::vector<ControlPoint> control_points{};
  std::vector<std::string> rpc{};  ///< GDAL's RPC metadata, as "KEY=VALUE".
  bool cells_are_points = false;
  bool has_geolocation = false;  ///< Arrays of each cell's coordinates, which no output keeps.
  /// Metadata, as "KEY=VALUE", that has given `crs` a unit although it has no WKT.
  std::vector<std::string> axis_units{};
};

/// Whether cells have a place and a size.
bool gives_area(const GeoTransform& t);

/// Whether it has a geotransform whose coordinates could be longitudes and latitudes.
bool fits_the_globe(const Grid& grid);

/// The grid of a window.
Grid cropped(Grid grid, const Rect& window);

/// How two grids differ in size or position, in words, or nothing. Leaves the CRS aside. Formats
/// round a geotransform differently, so corners need not agree exactly.
std::optional<std::string> difference(const Grid& a, const Grid& b, double tolerance_cells = 0.01);

}  // namespace rasterproc
