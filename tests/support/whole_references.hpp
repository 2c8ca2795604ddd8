#pragma once

// The operations on the whole raster by their definitions, in memory and without tiles.

#include "support/cells.hpp"

namespace rasterproc::test {

/// A north-up grid. If it `wraps`, its last column lies beside its first.
struct Land {
  double width = 1;
  double height = 1;
  bool wraps = false;

  [[nodiscard]] Cells filled(const Cells& dem) const;
  /// The two outputs of steepest_descent.
  [[nodiscard]] std::pair<Cells, Cells> steepest(const Cells& dem) const;
  [[nodiscard]] Cells directions(const Cells& dem) const;
  [[nodiscard]] Cells accumulation(const Cells& codes) const;
  [[nodiscard]] Cells accumulation(const Cells& codes, const Cells& weights) const;
  [[nodiscard]] Cells basins(const Cells& codes) const;
  [[nodiscard]] Cells downstream(const Cells& codes, const Cells& streams, const Cells& values,
                                 double threshold) const;
  [[nodiscard]] Cells hand(const Cells& dem, double threshold) const;

  /// These are in route_references.cpp.
  [[nodiscard]] Cells breached(const Cells& dem, double radius = 100,
                               double most_depth = missing) const;
  [[nodiscard]] Cells upslope_area(const Cells& surface, double exponent = 1.1) const;
  [[nodiscard]] Cells stream_orders(const Cells& codes, double threshold) const;
  [[nodiscard]] Cells watersheds(const Cells& codes, const std::vector<Point>& outlets) const;
  /// The least cost from a cell of `sources` other than 0, and the lowest of their values that has
  /// it.
  [[nodiscard]] std::pair<Cells, Cells> travel(const Cells& friction, const Cells& sources,
                                               const Cells* dem = nullptr) const;
  /// The least height above each cell that an exact line from the eye reaches.
  [[nodiscard]] Cells needed(const Cells& dem, Point observer, double eye_height,
                             double refraction = 1.0 / 7) const;

  /// The regions' numbers, and their sizes.
  [[nodiscard]] std::pair<Cells, Cells> regions(const Cells& band, bool diagonal) const;
  [[nodiscard]] Cells sieved(const Cells& band, double least_size, bool diagonal) const;
  /// The distance to the nearest cell that is not 0, and its value.
  [[nodiscard]] std::pair<Cells, Cells> distances(const Cells& band) const;
};

}  // namespace rasterproc::test
