#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "core/block_pool.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// The size of a raster's overview. Level 0 is the raster, and each level halves the one before.
/// Readers stretch an overview over the whole extent, so an odd side is rounded whichever way stays
/// nearer to that.
Size overview_size(Size raster, int level);

/// Whether a block of `level` has cells in the next, as all have but for one odd cell that is
/// rounded away.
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

  /// Shrinks a block of `level` into its quarter of the block above, and returns that one if it is
  /// now whole. For several threads at once.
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
