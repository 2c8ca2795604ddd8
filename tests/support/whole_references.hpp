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
  [[nodiscard]] Cells basins(const Cells& codes) const;
  [[nodiscard]] Cells downstream(const Cells& codes, const Cells& streams, const Cells& values,
                                 double threshold) const;
  [[nodiscard]] Cells hand(const Cells& dem, double threshold) const;

  /// The regions' numbers, and their sizes.
  [[nodiscard]] std::pair<Cells, Cells> regions(const Cells& band, bool diagonal) const;
  [[nodiscard]] Cells sieved(const Cells& band, double least_size, bool diagonal) const;
  /// The distance to the nearest cell that is not 0, and its value.
  [[nodiscard]] std::pair<Cells, Cells> distances(const Cells& band) const;
};

}  // namespace rasterproc::test
