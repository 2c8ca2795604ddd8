#include "consumers/kept_cells.hpp"

namespace rasterproc {

KeptCells::Group::Group(const CellGroup& cells)
    : offsets(cells.offsets.begin(), cells.offsets.end()),
      shares(cells.shares.begin(), cells.shares.end()),
      areas(cells.areas.begin(), cells.areas.end()) {}

bool KeptCells::take_room_for(const CellGroup& group) {
  return (bytes_ += 2 * (sizeof(Zone) + sizeof(Group)) + group.offsets.size_bytes() +
                    2 * group.shares.size_bytes()) <= most_bytes_;
}

const KeptCells::Block* KeptCells::find(const Rect& cells, std::int64_t pitch) const {
  const std::scoped_lock lock(mutex_);
  const auto found = blocks_.find(key_of(cells, pitch));
  return found != blocks_.end() ? &found->second : nullptr;
}

void KeptCells::keep(const Rect& cells, std::int64_t pitch, Block block) {
  const std::scoped_lock lock(mutex_);
  blocks_.insert({key_of(cells, pitch), std::move(block)});
}

}  // namespace rasterproc
