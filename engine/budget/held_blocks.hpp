#pragma once

// How many of a file's blocks a layout keeps in memory, and how often it decodes them.

#include "budget/bill.hpp"
#include "core/block_grid.hpp"

namespace rasterproc {

/// The most of a file's blocks that are in memory at once while tiles sweep over `window`, if each
/// block stays from the first tile of a panel that reaches it to the last. That is how long an
/// input block is kept so as to be decoded once, and how long an output block takes to fill.
std::int64_t most_blocks_held(const BlockGrid& blocks, const Rect& window, Halo halo,
                              const Layout& layout);

/// The most blocks of an output's overviews that are partly filled at once.
std::int64_t most_overview_blocks(Size output, Size block, int overviews, const Layout& layout);

/// How many columns of blocks are needed on both sides of a seam between panels.
std::int64_t seam_columns(const BlockGrid& blocks, const Rect& window, Halo halo,
                          const Layout& layout);

/// How many times the sweep decodes a block, on average: 1 unless there are several panels.
double decodes_per_block(const BlockGrid& blocks, const Rect& window, Halo halo,
                         const Layout& layout);

}  // namespace rasterproc
