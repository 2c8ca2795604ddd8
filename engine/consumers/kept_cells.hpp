#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "rasterproc/geometry.hpp"
#include "reduce/cell_group.hpp"

namespace rasterproc {

/// The cells of each zone, block by block, for a job that comes back to them for each date. To find
/// a polygon's cells takes longer than to add them up. Any thread may use it.
class KeptCells {
 public:
  /// A CellGroup whose weights are its areas.
  struct Group {
    explicit Group(const CellGroup& cells);
    [[nodiscard]] CellGroup view() const { return {offsets, shares, areas, areas}; }

    std::vector<std::uint32_t> offsets;
    std::vector<double> shares;
    std::vector<double> areas;
  };

  struct Zone {
    double key = 0;
    std::vector<Group> groups{};
  };

  using Block = std::vector<Zone>;

  explicit KeptCells(std::uint64_t most_bytes) : most_bytes_(most_bytes) {}

  [[nodiscard]] std::uint64_t most_bytes() const { return most_bytes_; }
  [[nodiscard]] bool has_room() const { return bytes_ < most_bytes_; }
  /// Counts a group that is to be kept, and tells whether it fits. Once one does not, none does.
  [[nodiscard]] bool take_room_for(const CellGroup& group);

  /// Null unless that block is kept. `pitch` is that of its offsets.
  [[nodiscard]] const Block* find(const Rect& cells, std::int64_t pitch) const;
  void keep(const Rect& cells, std::int64_t pitch, Block block);

 private:
  using Key = std::array<std::int64_t, 5>;
  static Key key_of(const Rect& cells, std::int64_t pitch) {
    return {cells.x, cells.y, cells.width, cells.height, pitch};
  }

  std::uint64_t most_bytes_;
  std::atomic<std::uint64_t> bytes_ = 0;
  mutable std::mutex mutex_;
  std::map<Key, Block> blocks_;
};

}  // namespace rasterproc
