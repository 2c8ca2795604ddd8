#pragma once

#include <ogr_core.h>

#include <memory>

#include "io/gdal/projection.hpp"
#include "io/vector/features.hpp"

namespace rasterproc {

/// Takes shapes from their own CRS to the columns and rows of a grid.
class ShapePlacer {
 public:
  /// An unknown `crs` is the grid's. Throws if there is no way from one to the other.
  ShapePlacer(Crs crs, Grid grid, Placing placing);

  /// Leaves out a polygon or a line that is farther from the grid than the grid is wide or high,
  /// and whatever has no place in the grid's CRS. What crosses the seam of a global grid is there
  /// for each side.
  [[nodiscard]] Shape place(const Shape& own) const;

 private:
  void place_polygon(const Polygon& rings, Shape& placed) const;
  void place_line(const Path& line, Shape& placed) const;
  /// The vertices in the grid's CRS, and more between them. Those that have no place are NaN.
  [[nodiscard]] Polygon on_map(Polygon paths) const;
  /// Whether an edge from on_map() lacks an end, or has been torn open at the CRS's seam.
  [[nodiscard]] bool is_broken(const Position& a, const Position& b) const;
  [[nodiscard]] bool is_intact(const Polygon& polygon) const;
  /// What to add to the x of a box in the shapes' CRS, for each time that it meets `near_`.
  [[nodiscard]] std::vector<double> shifts_to_near(const OGREnvelope& box) const;
  /// Places what lies within `box`, once `shift` is added to each x.
  void place_part(const Polygon& rings, double shift, const OGREnvelope& box, Shape& placed) const;
  void append(Polygon on_map, Shape& placed) const;
  /// The paths in cells, in the turn of the globe that is nearest, and then in any other that meets
  /// the grid.
  [[nodiscard]] std::vector<Polygon> in_cells(const Polygon& on_map) const;

  Crs crs_;
  Grid grid_;
  Placing placing_;
  Transformation to_grid_;  ///< Null if none is needed.
  OGREnvelope near_;        ///< The grid and its surroundings, in the shapes' CRS.
};

}  // namespace rasterproc
