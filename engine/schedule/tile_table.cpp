#include "schedule/tile_table.hpp"

#include <bit>

#include "core/rect.hpp"

namespace rasterproc {
namespace {

/// The cells of a level that hold a frame, with one more on each side to interpolate toward.
Rect at_level(const Rect& frame, int level) {
  return {(frame.x >> level) - 1, (frame.y >> level) - 1, (frame.width >> level) + 4,
          (frame.height >> level) + 4};
}

}  // namespace

std::vector<TileTable::Area> TileTable::areas(const Rect& frame) const {
  if (place_step > 0)
    return {
        {at_level(frame, std::countr_zero(static_cast<std::uint64_t>(place_step))), head_entries}};
  std::vector<Area> all;
  std::int64_t start = head_entries;
  for (const Halo halo : level_halos) {
    all.push_back({grown(at_level(frame, static_cast<int>(all.size()) + 1), halo), start});
    start += all.back().cells.area() + all.back().tops().area();
  }
  return all;
}

std::int64_t TileTable::entries(Size frame) const {
  constexpr std::int64_t overrun = 16;  // a CPU loads a run of cells, and may use only the first
  const Area last = areas(whole(frame)).back();
  if (place_step > 0) return last.start + last.cells.area() * entries_per_place + overrun;
  return last.start + last.cells.area() + last.tops().area() + overrun;
}

}  // namespace rasterproc
