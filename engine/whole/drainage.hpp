// The paths that a raster of flow directions describes.
#pragma once

#include "whole/direction_codes.hpp"
#include "whole/whole_raster.hpp"

namespace rasterproc::operations {

struct Direction {
  int code = 0;  ///< ESRI's.
  Point step;
};

/// The eight directions on a grid, in the order that settles ties. kernels/steepest_descent.cl
/// agrees.
std::array<Direction, 8> directions_on(const Orientation& grid);

/// The paths within one tile.
struct Paths {
  static constexpr int nowhere = -1;

  /// For each cell of the tile, the last cell of its path within the tile.
  [[nodiscard]] Values<int> last_cells(const Tile& tile) const;

  /// For each cell, the next cell of its path, which may be in the ring, or `nowhere` at its end.
  Values<int> below;
  Values<char> is_in_ring;
  Values<int> order;  ///< The valid cells, each before the one below it.
};

class Drainage {
 public:
  /// Sweeps the directions once, and throws if any is not a code.
  Drainage(WholeRaster& raster, const Store& directions);

  /// Paths also end at any cell for which `is_stop` holds. Throws if there is a circle.
  [[nodiscard]] Paths paths_in(const Tile& tile,
                               const std::function<bool(int)>& is_stop = {}) const;

  /// A tile's paths, and an array that has a value at each cell where one ends.
  struct Ends {
    Paths paths;
    Values<double> values;
  };

  /// Gives each cell the value at the end of its path, in two sweeps.
  void carry_upstream(const std::function<Ends(const Tile&)>& ends_in, Store* result);

 private:
  [[nodiscard]] Values<double> esri_codes_in(const Tile& tile) const;

  WholeRaster& raster_;
  const Store& directions_;
  DirectionCodes codes_;
  bool* is_valid_;  ///< For each node.
};

[[noreturn]] void refuse_circle(Point cell);

}  // namespace rasterproc::operations
