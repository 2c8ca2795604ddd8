#include "core/block_grid.hpp"

namespace rasterproc {

Rect BlockGrid::operator[](std::int64_t index) const {
  const std::int64_t column = index % across_.count();
  const std::int64_t row = index / across_.count();
  const Point start{across_.start_of(column), down_.start_of(row)};
  return {region_.x + start.x, region_.y + start.y, across_.start_of(column + 1) - start.x,
          down_.start_of(row + 1) - start.y};
}

std::int64_t BlockGrid::index_at(Point cell) const {
  return down_.block_at(cell.y - region_.y) * across_.count() +
         across_.block_at(cell.x - region_.x);
}

std::vector<std::int64_t> BlockGrid::touching(const Rect& cells) const {
  const Rect inside = moved(intersection(cells, region_), -region_.x, -region_.y);
  std::vector<std::int64_t> blocks;
  if (inside.empty()) return blocks;
  const std::int64_t columns = across_.count();
  const std::int64_t first_column = across_.block_at(inside.x);
  const std::int64_t last_column = across_.block_at(inside.right() - 1);
  for (auto row = down_.block_at(inside.y); row <= down_.block_at(inside.bottom() - 1); ++row) {
    for (auto column = first_column; column <= last_column; ++column) {
      blocks.push_back(row * columns + column);
    }
  }
  return blocks;
}

bool BlockSet::covers(const Rect& cells) const {
  return std::ranges::all_of(grid_.touching(cells), [this](auto block) { return contains(block); });
}

BlockSet BlockSet::moved_to(const Rect& region) const {
  BlockSet copy = *this;
  copy.grid_ = {region, {grid_.across().block, grid_.down().block}};
  return copy;
}

void BlockSet::insert(std::int64_t block) {
  if (contains(block)) return;
  members_[static_cast<std::size_t>(block)] = true;
  cells_ += grid_[block].area();
}

}  // namespace rasterproc
