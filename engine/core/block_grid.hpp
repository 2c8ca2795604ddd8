#pragma once

#include <cstdint>
#include <vector>

#include "core/rect.hpp"

namespace rasterproc {

/// The blocks in which a file stores `region`, numbered row by row from its top left.
class BlockGrid {
 public:
  BlockGrid(const Rect& region, Size block) : region_(region), block_(block) {}

  [[nodiscard]] const Rect& region() const { return region_; }
  [[nodiscard]] Size block() const { return block_; }
  [[nodiscard]] std::int64_t columns() const { return divide_up(region_.width, block_.width); }
  [[nodiscard]] std::int64_t rows() const { return divide_up(region_.height, block_.height); }
  [[nodiscard]] std::int64_t count() const { return columns() * rows(); }

  /// A block's cells, cut off at the region's edge.
  [[nodiscard]] Rect operator[](std::int64_t index) const;
  /// The blocks that share a cell with `cells`, in order.
  [[nodiscard]] std::vector<std::int64_t> touching(const Rect& cells) const;

 private:
  Rect region_;
  Size block_;
};

/// A job's progress: the output blocks that are finished. Unlike a count of tiles, it keeps its
/// meaning when the work goes on with tiles of another size.
class BlockSet {
 public:
  explicit BlockSet(const BlockGrid& grid)
      : grid_(grid), members_(static_cast<std::size_t>(grid.count())) {}

  [[nodiscard]] const BlockGrid& grid() const { return grid_; }
  [[nodiscard]] std::int64_t cells() const { return cells_; }
  [[nodiscard]] bool full() const { return cells_ == grid_.region().area(); }
  [[nodiscard]] bool contains(std::int64_t block) const {
    return members_[static_cast<std::size_t>(block)];
  }
  /// Whether every block that `cells` touches is in the set.
  [[nodiscard]] bool covers(const Rect& cells) const;

  void insert(std::int64_t block);

 private:
  BlockGrid grid_;
  std::vector<bool> members_;
  std::int64_t cells_ = 0;
};

}  // namespace rasterproc
