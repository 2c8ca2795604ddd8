#pragma once

#include <ogr_geometry.h>

#include <memory>
#include <optional>
#include <vector>

#include "raster/polygon_index.hpp"

namespace rasterproc {

/// Takes polygons from their own CRS to the columns and rows of a grid.
class PolygonPlacer {
 public:
  /// An unknown `crs` is the grid's. Throws if there is no way from one to the other.
  PolygonPlacer(Crs crs, Grid grid);

  /// Appends `shape` to `placed`, and may add vertices to it. Nothing is appended if it is farther
  /// from the grid than the grid is wide or high, or has no place in the grid's CRS. One that
  /// crosses the seam of a global grid is appended for each side.
  void place(OGRPolygon& shape, std::vector<Polygon>& placed) const;

 private:
  /// The vertices in the grid's CRS. Those that have no place there are NaN.
  [[nodiscard]] Polygon on_map(OGRPolygon& shape) const;
  /// Whether the grid's CRS has kept a polygon from on_map() in one piece.
  [[nodiscard]] bool is_intact(const Polygon& polygon) const;
  /// What to add to the x of a box in the polygons' CRS, for each time that it meets `near_`.
  [[nodiscard]] std::vector<double> shifts_to_near(const OGREnvelope& box) const;
  /// Places what lies within `box`, once `shift` is added to each x.
  void place_part(const Polygon& rings, double shift, const OGREnvelope& box,
                  std::vector<Polygon>& placed) const;
  void append(Polygon on_map, std::vector<Polygon>& placed) const;

  Crs crs_;
  Grid grid_;
  std::unique_ptr<OGRCoordinateTransformation> to_grid_;  ///< Null if none is needed.
  OGREnvelope near_;  ///< The grid and its surroundings, in the polygons' CRS.
};

}  // namespace rasterproc
