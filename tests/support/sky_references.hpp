#pragma once

// Horizons and sunlight by their definitions: exact rays, and small steps of time.

#include "support/cells.hpp"

namespace rasterproc::test {

/// The tangent at which a cell sees the ground where a ray crosses a column or a row, `metres`
/// away. `right` and `down` are the ray's columns and rows per metre.
double tangent_to_crossing(const Cells& dem, Point cell, double right, double down, double metres);

/// In kWh/m², and hours.
struct Sunlight {
  double direct = 0;
  double diffuse = 0;
  double reflected = 0;
  double hours = 0;

  [[nodiscard]] double total() const { return direct + diffuse + reflected; }
};

/// Heights on a north-up grid. Lengths are in metres, and angles in degrees.
struct Landscape {
  Cells dem;
  double width = 1;
  double height = 1;
  double reach = 20'000;
  double latitude = 0;
  double true_north = 0;  ///< Its bearing on the grid.

  [[nodiscard]] double horizon(Point cell, double azimuth) const;
  /// On ground that rises by `p` to the east and `q` to the north.
  [[nodiscard]] Sunlight sunlight(Point cell, double p, double q, int day) const;
};

}  // namespace rasterproc::test
