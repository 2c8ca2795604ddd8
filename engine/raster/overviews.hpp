// The sizes of a raster's overviews, and how their blocks are computed.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "core/block_pool.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// The size of a raster's overview. Level 0 is the raster, and each level halves the one before.
/// Sides are rounded to the nearest, since readers stretch an overview over the whole extent.
Size overview_size(Size raster, int level);

/// Whether a block of `level` contributes to the next. A last odd row or column may not.
bool reaches_overview(Size raster, int level, const Rect& cells);

/// Makes the blocks of a raster's overviews from its own blocks, as those come in any order.
class Overviews {
 public:
  struct Block {
    Rect cells;  ///< In the grid of its level.
    BlockPool::Block memory;
  };

  /// All levels have the raster's block size, which is even.
  Overviews(Raster raster, Resampling resampling);

  /// Shrinks a block of `level` into its quarter of the next level's block, and returns that block
  /// if it is now complete. Thread-safe.
  std::optional<Block> add(int level, const Rect& cells, const std::byte* block);

  /// Takes back a block that add() returned.
  void recycle(Block block) { pool_.give_back(std::move(block.memory)); }

 private:
  struct Unfinished {
    BlockPool::Block memory;
    std::int64_t cells_done = 0;
  };

  Raster raster_;
  Resampling resampling_;
  BlockPool pool_;
  std::mutex mutex_;
  std::map<std::pair<int, std::int64_t>, Unfinished> unfinished_;  ///< By level and block.
};

}  // namespace rasterproc
