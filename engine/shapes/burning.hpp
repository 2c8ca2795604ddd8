// Which cells a shape has. GDAL's rasteriser would hold every vertex in memory, and go through them
// all for each row of each block.
#pragma once

#include "shapes/shape_index.hpp"

namespace rasterproc {

/// A point always has the cell that holds it.
enum class Burning {
  /// A polygon has the cells whose centres lie in it. A centre on a border belongs to the polygon
  /// on its right or below it. A line has the cells that it touches.
  centres,
  /// As gdal_rasterize: such a centre belongs to the polygon on its left or below it, and a line
  /// has one cell for each step along its longer axis.
  as_gdal,
  /// The cells that it passes through, and not those whose sides a polygon only runs along.
  touched,
};

/// Is given some cells of one row.
using RunVisitor = std::function<void(const Rect& run)>;

/// Visits the runs that a part has among `cells`, in any order, and some perhaps more than once.
/// Whether a cell is among them does not depend on `cells`.
void burn(const ShapeIndex& index, const ShapeIndex::Part& part, const Rect& cells, Burning rule,
          const RunVisitor& visit);

}  // namespace rasterproc
