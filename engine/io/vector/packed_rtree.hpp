#pragma once

#include <array>
#include <deque>

#include "io/vector/sqlite.hpp"

namespace rasterproc {

/// Fills an empty R-tree of SQLite's by writing its nodes, which is tens of times as fast as
/// inserting into it. Each level is packed by sort-tile-recursive, a run of entries at a time, so
/// memory stays small.
class PackedRtree {
 public:
  PackedRtree(sqlite::Database& database, std::string table);

  /// The box is the least and the greatest x, and then those of y. Ids rise.
  void add(std::int64_t id, const std::array<double, 4>& box);
  void finish();

 private:
  struct Entry {
    std::int64_t id;
    std::array<float, 4> box;
  };

  void add_entry(std::size_t level, const Entry& entry);
  /// Makes nodes of the entries that wait at a level, and adds those to the next.
  void pack(std::size_t level, bool is_root);
  [[nodiscard]] std::string node_of(std::span<const Entry> entries, std::size_t depth) const;

  sqlite::Database& database_;
  std::string table_;
  std::size_t node_bytes_;
  std::size_t capacity_;                    ///< Of a node, in entries.
  std::deque<std::vector<Entry>> waiting_;  ///< For each level, from the leaves up.
  std::int64_t last_node_ = 1;              ///< The root is 1.
};

}  // namespace rasterproc
