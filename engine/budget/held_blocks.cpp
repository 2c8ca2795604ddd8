#include "budget/held_blocks.hpp"

#include <algorithm>
#include <numeric>

namespace rasterproc {
namespace {

/// A sweep along one axis, measured from the first block's edge.
struct Axis {
  std::int64_t start;   ///< The window's first cell.
  std::int64_t length;  ///< The window's length.
  std::int64_t halo;
  BlockGrid::Axis blocks;

  /// The most blocks under a run of `cells` and its halo, if runs start at multiples of `step`.
  [[nodiscard]] std::int64_t spanned(std::int64_t cells, std::int64_t step) const {
    const std::int64_t block = blocks.block;
    const std::int64_t reach = std::min(cells, length) + 2 * halo;
    if (blocks.part % block != 0) return std::min(at_most(reach) + 1, blocks.count());
    const std::int64_t period = step >= length ? block : std::gcd(step, block);
    const std::int64_t worst_offset = block - period + modulo(start - halo, period);
    return std::min(divide_up(worst_offset + reach, block), blocks.count());
  }

  /// The most blocks that begin within a run of `cells`.
  [[nodiscard]] std::int64_t at_most(std::int64_t cells) const {
    if (blocks.part % blocks.block == 0) return divide_up(cells, blocks.block);
    const std::int64_t per_part = blocks.blocks_per_part();
    return cells / blocks.part * per_part +
           std::min(per_part, divide_up(cells % blocks.part, blocks.block) + 1);
  }
};

Axis across(const BlockGrid& blocks, const Rect& window, Halo halo) {
  return {window.x - blocks.region().x, window.width, halo.x, blocks.across()};
}

Axis down(const BlockGrid& blocks, const Rect& window, Halo halo) {
  return {window.y - blocks.region().y, window.height, halo.y, blocks.down()};
}

}  // namespace

std::int64_t most_blocks_held(const BlockGrid& blocks, const Rect& window, Halo halo,
                              const Layout& layout) {
  const Axis x = across(blocks, window, halo);
  const Axis y = down(blocks, window, halo);
  const Size tile = layout.tile;
  const std::int64_t panel_width = layout.panel_width();
  // One slot is always waiting for the device, and holds no blocks.
  const std::int64_t tiles_in_flight = std::max(1, layout.slots - 1);

  // In each column of blocks, those on the seam between two rows of tiles stay in memory. A tile in
  // flight adds its own height to that, in the columns under it.
  const std::int64_t seam_rows = y.spanned(0, tile.height);
  const std::int64_t tile_rows = y.at_most(tile.height);
  const std::int64_t panel_columns = x.spanned(panel_width, panel_width);
  const std::int64_t busy_columns = tiles_in_flight * x.spanned(tile.width, tile.width);

  // The blocks under whole rows of tiles are a second bound, which is tighter for strips.
  const std::int64_t tiles_in_a_row =
      std::min(layout.panel_columns, divide_up(window.width, tile.width));
  const std::int64_t rows_in_flight = divide_up(tiles_in_flight - 1, tiles_in_a_row) + 1;
  const std::int64_t whole_rows =
      panel_columns * y.spanned(rows_in_flight * tile.height, tile.height);
  const std::int64_t within_a_panel =
      std::min(panel_columns * seam_rows + busy_columns * tile_rows, whole_rows);
  if (panel_width >= window.width) return within_a_panel;

  // From one panel to the next, every block in memory lies under a tile in flight.
  return std::max(within_a_panel, busy_columns * y.spanned(tile.height, tile.height));
}

std::int64_t most_overview_blocks(Size output, Size block, int overviews, const Layout& layout) {
  const std::int64_t panel_width = layout.panel_width();
  std::int64_t held = 0;
  for (int level = 1; level <= overviews; ++level) {
    // An overview's block is held as long as an output block that covered the same ground would be.
    const BlockGrid covers(whole(output), {block.width << level, block.height << level});
    const std::int64_t rows = divide_up(layout.tile.height, covers.down().block) + 1;
    const bool crosses_seams =
        panel_width < output.width && panel_width % covers.across().block != 0;
    const std::int64_t begun = rows * (divide_up(panel_width, covers.across().block) + 1) +
                               (crosses_seams ? 2 * covers.down().count() : 0);
    held += std::min(begun + layout.queued_blocks() / level, covers.count());
  }
  return held;
}

std::int64_t seam_columns(const BlockGrid& blocks, const Rect& window, Halo halo,
                          const Layout& layout) {
  return across(blocks, window, halo).spanned(0, layout.panel_width());
}

double decodes_per_block(const BlockGrid& blocks, const Rect& window, Halo halo,
                         const Layout& layout) {
  const Axis x = across(blocks, window, halo);
  const std::int64_t seams = divide_up(window.width, layout.panel_width()) - 1;
  return 1 + static_cast<double>(seams * seam_columns(blocks, window, halo, layout)) /
                 static_cast<double>(x.spanned(window.width, window.width));
}

}  // namespace rasterproc
