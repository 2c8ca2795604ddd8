#pragma once

#include <cstdint>

#include "core/rect.hpp"

namespace rasterproc {

/// The tiles that cover a region, numbered in the order of work: panel by panel from the left, and
/// row by row within a panel. A sweep must keep a panel's width of decoded blocks in memory, so
/// narrow panels are how a very wide raster fits.
class TileGrid {
 public:
  /// A panel is `panel_columns` tiles wide.
  TileGrid(const Rect& region, Size tile, std::int64_t panel_columns);

  [[nodiscard]] const Rect& window() const { return region_; }
  [[nodiscard]] std::int64_t count() const { return columns_ * rows_; }
  [[nodiscard]] std::int64_t panels() const { return divide_up(columns_, panel_columns_); }
  [[nodiscard]] std::int64_t panel_of(std::int64_t index) const {
    return index / (panel_columns_ * rows_);
  }

  /// A tile's cells, cut off at the region's edge.
  [[nodiscard]] Rect operator[](std::int64_t index) const;
  /// The last tile of `panel` that shares a cell with `cells`, given that one does.
  [[nodiscard]] std::int64_t last_touching(const Rect& cells, std::int64_t panel) const;
  /// The last of all tiles that shares a cell with `cells`, which lie in the region.
  [[nodiscard]] std::int64_t last_touching(const Rect& cells) const {
    return last_touching(cells, (cells.right() - 1 - region_.x) / (panel_columns_ * tile_.width));
  }

 private:
  [[nodiscard]] std::int64_t columns_in(std::int64_t panel) const;

  Rect region_;
  Size tile_;
  std::int64_t columns_;
  std::int64_t rows_;
  std::int64_t panel_columns_;
};

}  // namespace rasterproc
