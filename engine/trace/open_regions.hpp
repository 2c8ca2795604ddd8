#pragma once

#include "raster/grid.hpp"
#include "trace/strands.hpp"

namespace rasterproc {

/// Where an outline turns.
struct Corner {
  Position place;
  unsigned marks;
};
using Outlines = Strands<Corner>;

/// The regions that reach the current row of a scan, as a union-find whose labels are used again.
class OpenRegions {
 public:
  using Id = std::uint32_t;

  struct Region {
    Id parent;
    std::int64_t last_row = 0;
    double area = 0;
    Outlines::Id outline = Outlines::none;  ///< All its finished rings, joined into one strand.
  };

  explicit OpenRegions(Outlines& outlines) : outlines_(outlines) {}

  Id add() {
    if (spare_.empty()) {
      spare_.push_back(static_cast<Id>(regions_.size()));
      regions_.emplace_back();
    }
    const Id id = spare_.back();
    spare_.pop_back();
    regions_[id] = {id};
    return id;
  }

  Id root_of(Id id) {
    while (regions_[id].parent != id)
      id = regions_[id].parent = regions_[regions_[id].parent].parent;
    return id;
  }

  Region& operator[](Id id) { return regions_[root_of(id)]; }

  void add_outline(Id id, Outlines::Id first) {
    Outlines::Id& outline = (*this)[id].outline;
    if (first == Outlines::none) return;
    outline =
        outline == Outlines::none ? first : outlines_.join(outlines_[outline].other_end, first);
  }

  /// Makes the region of `other` a part of that of `id`, and retires its label.
  void unite(Id id, Id other) {
    other = root_of(other);
    if (other == root_of(id)) return;
    (*this)[id].area += regions_[other].area;
    add_outline(id, regions_[other].outline);
    regions_[other].parent = root_of(id);
    retire(other);
  }

  /// A retired label keeps its meaning until the row ends.
  void retire(Id id) { retired_.push_back(id); }
  void end_row() {
    spare_.insert(spare_.end(), retired_.begin(), retired_.end());
    retired_.clear();
  }

 private:
  Outlines& outlines_;
  std::vector<Region> regions_;
  std::vector<Id> retired_;
  std::vector<Id> spare_;
};

}  // namespace rasterproc
