#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/rect.hpp"

namespace rasterproc {

/// The blocks in which a file stores `region`, numbered row by row from its top left.
class BlockGrid {
 public:
  /// The blocks along one axis, counted from the region's edge.
  struct Axis {
    std::int64_t length;
    std::int64_t block;
    std::int64_t part;  ///< The length of a mosaic's part, or else the same as `block`.

    [[nodiscard]] std::int64_t blocks_per_part() const { return divide_up(part, block); }
    [[nodiscard]] std::int64_t block_at(std::int64_t cell) const {
      return cell / part * blocks_per_part() + cell % part / block;
    }
    [[nodiscard]] std::int64_t start_of(std::int64_t index) const {
      return std::min(length, index / blocks_per_part() * part + index % blocks_per_part() * block);
    }
    [[nodiscard]] std::int64_t count() const { return block_at(length - 1) + 1; }
  };

  /// A mosaic is made of parts of one size, in each of which the blocks start afresh.
  BlockGrid(const Rect& region, Size block, std::optional<Size> part = std::nullopt)
      : region_(region),
        across_{region.width, block.width, part.value_or(block).width},
        down_{region.height, block.height, part.value_or(block).height} {}

  [[nodiscard]] const Rect& region() const { return region_; }
  [[nodiscard]] const Axis& across() const { return across_; }
  [[nodiscard]] const Axis& down() const { return down_; }
  [[nodiscard]] std::int64_t count() const { return across_.count() * down_.count(); }

  /// A block's cells, cut off at the edge of the region and of its part.
  [[nodiscard]] Rect operator[](std::int64_t index) const;
  /// The block that holds a cell of the region.
  [[nodiscard]] std::int64_t index_at(Point cell) const;
  /// The blocks that share a cell with `cells`, in order.
  [[nodiscard]] std::vector<std::int64_t> touching(const Rect& cells) const;

 private:
  Rect region_;
  Axis across_;
  Axis down_;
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

  /// The same set of blocks, for a region of the same size at another place.
  [[nodiscard]] BlockSet moved_to(const Rect& region) const;

 private:
  BlockGrid grid_;
  std::vector<bool> members_;
  std::int64_t cells_ = 0;
};

}  // namespace rasterproc
