#include "schedule/frame.hpp"

#include <numeric>

#include "core/rect.hpp"

namespace rasterproc {
namespace {

/// Rows start on a cache line.
constexpr std::int64_t pitch_step_cells = 16;

/// A pass's launch starts on a multiple of this step.
Size start_step(const PassShape& pass) {
  return pass.uses_global_id ? pass.occupancy.work_group : Size{1, 1};
}

}  // namespace

Size PassShape::items_for(Size area) const {
  const Size group = occupancy.work_group;
  if (block_side > 0) return {group.width * groups_for(area), group.height};
  if (row_step == 0) return area;
  // Whole rows of a tall window overflow a processor's cache, and so do not serve the next row too.
  constexpr Size patch{128, 64};
  constexpr std::int64_t least_tall_halo = 16;
  constexpr std::int64_t most_dense_halo = 400;  // a kernel reads so far only here and there
  const Size patches{divide_up(area.width, patch.width), divide_up(area.height, patch.height)};
  const bool takes_patches = row_step > 1 && halo.y >= least_tall_halo &&
                             halo.y <= most_dense_halo &&
                             patches.area() >= 4 * occupancy.running_groups;
  return takes_patches ? patches : Size{1, area.height};
}

Rect launch_area(const PassShape& pass, Point origin, Size tile) {
  const Rect wanted = grown({origin.x, origin.y, tile.width, tile.height}, pass.margin);
  const std::int64_t x = round_down(wanted.x, start_step(pass).width);
  const std::int64_t y = round_down(wanted.y, start_step(pass).height);
  return {x, y, round_up(wanted.right() - x, pass.unit().width),
          round_up(wanted.bottom() - y, pass.unit().height)};
}

Frame frame_for(std::span<const PassShape> passes, Size tile) {
  Point origin;
  for (const PassShape& pass : passes) {
    origin.x = std::max(origin.x, pass.margin.x + round_up(pass.halo.x, start_step(pass).width));
    origin.y = std::max(origin.y, pass.margin.y + round_up(pass.halo.y, start_step(pass).height));
  }
  // Where a CPU loads runs of cells, the tile starts on a cache line too, so no run spans two.
  if (std::ranges::any_of(passes, [](const PassShape& pass) { return pass.row_step > 1; }))
    origin.x = round_up(origin.x, pitch_step_cells);

  // A kernel of one dimension numbers its groups across rows, so a row must hold whole groups.
  std::int64_t pitch_step = pitch_step_cells;
  for (const PassShape& pass : passes) {
    if (start_step(pass).height == 1) pitch_step = std::lcm(pitch_step, start_step(pass).width);
  }

  Frame frame{{}, origin};
  for (const PassShape& pass : passes) {
    const Rect area = launch_area(pass, origin, tile);
    const Rect read = grown(area, pass.halo);
    frame.size.width = std::max(frame.size.width, round_up(read.right(), pitch_step));
    frame.size.height = std::max(frame.size.height, read.bottom());
    frame.scratch_bytes =
        std::max(frame.scratch_bytes,
                 pass.scratch_bytes * static_cast<std::uint64_t>(pass.groups_for(area.size())));
  }
  return frame;
}

}  // namespace rasterproc
