#include "core/block_grid.hpp"

#include <algorithm>

namespace rasterproc {

Rect BlockGrid::operator[](std::int64_t index) const {
  const Rect uncut{region_.x + index % columns() * block_.width,
                   region_.y + index / columns() * block_.height, block_.width, block_.height};
  return intersection(uncut, region_);
}

std::vector<std::int64_t> BlockGrid::touching(const Rect& cells) const {
  const Rect inside = moved(intersection(cells, region_), -region_.x, -region_.y);
  std::vector<std::int64_t> blocks;
  if (inside.empty()) return blocks;
  for (auto row = inside.y / block_.height; row * block_.height < inside.bottom(); ++row) {
    for (auto column = inside.x / block_.width; column * block_.width < inside.right(); ++column) {
      blocks.push_back(row * columns() + column);
    }
  }
  return blocks;
}

bool BlockSet::covers(const Rect& cells) const {
  return std::ranges::all_of(grid_.touching(cells), [this](auto block) { return contains(block); });
}

void BlockSet::insert(std::int64_t block) {
  if (contains(block)) return;
  members_[static_cast<std::size_t>(block)] = true;
  cells_ += grid_[block].area();
}

}  // namespace rasterproc
