// The rays along which an observer looks.
#pragma once

#include <array>
#include <cmath>
#include <functional>

#include "core/rect.hpp"

namespace rasterproc::operations {

/// Something for x and for y.
template <typename T>
using ByAxis = std::array<T, 2>;

struct Observer {
  ByAxis<std::int64_t> cell;
  float eye;              ///< This and the next two are in the heights' unit.
  float target;           ///< Above the ground.
  ByAxis<double> curve;   ///< How far the Earth's curve lowers the next cell.
  ByAxis<double> radius;  ///< In its own cells. It may be endless.
  double stretch = 0;     ///< How much wider cells are on the way to the next row, as a share.
  /// The most cells that it sees toward lesser and greater columns and rows.
  ByAxis<std::array<std::int64_t, 2>> extent{};

  /// The most cells that it sees along an axis, from that many cells along the other.
  [[nodiscard]] double half_chord(std::size_t axis, double other) const;
};

/// One of the four ways in which rays cross whole columns or rows.
struct Heading {
  std::size_t axis;
  int sign;

  [[nodiscard]] std::size_t across() const { return 1 - axis; }
};

/// Neighbouring rays on their way through one tile. kernels/sight.cl has the same.
struct Bundle {
  static constexpr int rays = 32;  ///< It also has the first ray of the next bundle.
  using Horizons = std::array<float, rays + 1>;

  int ahead;  ///< From the observer to the tile's first cell.
  int aside;
  int first;  ///< The crossings that it takes.
  int last;
  int least;  ///< The cells aside that it may give results for.
  int most;
  int first_ray;
  float spacing;  ///< A ray's number times this is how far aside it goes at each crossing.
  float eye;
  float target;
  ByAxis<float> curve;  ///< This and the next two are for the steps ahead and aside.
  ByAxis<float> range;  ///< A step, as a share of the radius.
  ByAxis<float> stretch;
  Horizons horizons;  ///< The steepest rise for each crossing so far.
};

/// An observer's rays toward one heading: a quarter of its view, with two for each of the farthest
/// cells.
class Fan {
 public:
  /// No ray of a tile's bundles lies farther beside the tile than its length and this.
  static constexpr std::int64_t margin = 48;

  Fan(const Observer& observer, Heading heading);

  [[nodiscard]] int bundles() const { return 2 * half_; }

  /// Gives `take` each bundle that crosses a tile: its number, itself without its horizons, and
  /// whether it goes all the way through. The tile may lie beyond the raster's seam.
  void for_each_bundle(
      const Rect& tile,
      const std::function<void(int number, const Bundle&, bool passes)>& take) const;

 private:
  const Observer& observer_;
  Heading heading_;
  std::int64_t crossings_;
  int half_;
};

}  // namespace rasterproc::operations
