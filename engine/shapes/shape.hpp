// A feature's geometry, in the columns and rows of a grid.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "raster/grid.hpp"

namespace rasterproc {

using Path = std::vector<Position>;

/// An outer ring and its holes. A ring's first vertex need not be repeated.
using Polygon = std::vector<Path>;

/// The parts of a feature that lie near the grid. All coordinates are finite.
struct Shape {
  std::vector<Polygon> polygons{};
  std::vector<Path> lines{};
  std::vector<Position> points{};
  double area_cells = 0;  ///< Of all its polygons, also of those that are not near.
};

/// Positive if the ring turns from the first axis toward the second.
double signed_area(std::span<const Position> ring);

/// The area within the outer ring, less that of the holes.
double area_of(const Polygon& polygon);

/// The part of a ring between two corners, by Sutherland and Hodgman's method. It may cross itself.
Path ring_within(Path ring, const Position& lowest, const Position& highest);

/// Whether a closed ring certainly neither crosses nor touches itself. One of many vertices is not
/// looked at.
bool is_plainly_simple(std::span<const Position> ring);

/// A vertex that is within a millionth of a cell's side is on it, and has only been moved by
/// rounding on its way from the map.
inline Position snapped_to_sides(Position vertex) {
  for (double& along : vertex) {
    const double side = std::floor(along + 0.5);
    along = std::abs(along - side) < 1e-6 ? side : along;
  }
  return vertex;
}

}  // namespace rasterproc
