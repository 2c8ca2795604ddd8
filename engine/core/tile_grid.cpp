#include "core/tile_grid.hpp"

namespace rasterproc {

TileGrid::TileGrid(const Rect& region, Size tile, std::int64_t panel_columns)
    : region_(region),
      tile_(tile),
      columns_(divide_up(region.width, tile.width)),
      rows_(divide_up(region.height, tile.height)),
      panel_columns_(std::min(panel_columns, columns_)) {}

std::int64_t TileGrid::columns_in(std::int64_t panel) const {
  return std::min(panel_columns_, columns_ - panel * panel_columns_);
}

Rect TileGrid::operator[](std::int64_t index) const {
  const std::int64_t panel = panel_of(index);
  const std::int64_t within = index - panel * panel_columns_ * rows_;
  const std::int64_t column = panel * panel_columns_ + within % columns_in(panel);
  const std::int64_t row = within / columns_in(panel);
  const Rect uncut{region_.x + column * tile_.width, region_.y + row * tile_.height, tile_.width,
                   tile_.height};
  return intersection(uncut, region_);
}

std::int64_t TileGrid::last_touching(const Rect& cells, std::int64_t panel) const {
  const std::int64_t first_column = panel * panel_columns_;
  const std::int64_t column = (cells.right() - 1 - region_.x) / tile_.width - first_column;
  const std::int64_t row = (cells.bottom() - 1 - region_.y) / tile_.height;
  return first_column * rows_ + std::min(row, rows_ - 1) * columns_in(panel) +
         std::min(column, columns_in(panel) - 1);
}

}  // namespace rasterproc
