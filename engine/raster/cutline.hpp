#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "raster/grid.hpp"

namespace rasterproc {

/// A polygon's outer ring and its holes, in columns and rows.
using Polygon = std::vector<std::vector<Position>>;

/// The cells whose centres lie in any of some polygons, as runs along rows. GDAL's rasteriser would
/// go through every vertex for each row of each block.
class Cutline {
 public:
  /// Leaves out the cells beyond `window`.
  Cutline(const std::vector<Polygon>& polygons, const Rect& window);

  /// Whether any of `cells` is inside.
  [[nodiscard]] bool touches(const Rect& cells) const;

  /// Cuts `cells` into rectangles that are wholly inside or outside, and calls `visit` for each.
  void divide(const Rect& cells,
              const std::function<void(const Rect&, bool is_inside)>& visit) const;

  /// Text that differs between cutlines that differ within `cells`.
  [[nodiscard]] std::string description(const Rect& cells) const;

 private:
  struct Run {
    std::int64_t y;
    std::int64_t begin;
    std::int64_t end;
  };

  void add(const Polygon& polygon, const Rect& window);

  /// The runs of a row that share a column with `cells`.
  [[nodiscard]] std::span<const Run> runs_in(std::int64_t y, const Rect& cells) const;

  std::vector<Run> runs_;  ///< In row order. No two touch.
};

}  // namespace rasterproc
