#pragma once

#include <oneapi/tbb/task_group.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <span>

#include "core/block_grid.hpp"
#include "core/block_pool.hpp"
#include "core/stopwatch.hpp"
#include "core/tile_grid.hpp"
#include "raster/raster.hpp"
#include "raster/values.hpp"
#include "schedule/plane_view.hpp"
#include "shapes/cutline.hpp"

namespace rasterproc {

/// Cuts computed tiles into the sink's blocks, and hands over each block once, when it is whole.
///
/// Whole blocks are encoded on any thread and written in order, so a slot is freed early and the
/// file is the same on every run. Call write_through() and flush() from one thread at a time,
/// within the sweep's TBB arena.
class TileWriter {
 public:
  /// See Sweep::hidden_cells.
  using HiddenCells = std::function<std::vector<bool>(const Rect&)>;

  /// Blocks that are in `finished` already are left alone; the others are added as they go out.
  /// Up to `queued_blocks` wait to be encoded. Cells outside any `cutline` are written as missing.
  TileWriter(BlockSink& sink, const TileGrid& tiles, BlockSet& finished, int queued_blocks,
             const Cutline* cutline, HiddenCells hidden_cells);
  /// Drops the encodings that have not begun, and waits for the others.
  ~TileWriter() noexcept;

  [[nodiscard]] std::size_t bands() const { return sink_.raster().bands.size(); }

  /// Whether a tile has cells in a block that was unfinished at the start.
  [[nodiscard]] bool needs(std::int64_t tile) const { return !skipped_.covers(tiles_[tile]); }
  /// Packs a tile's planes, one for each band, into blocks. Several tiles may be packed at once.
  void pack(std::int64_t tile, std::span<const PlaneView> planes);
  /// Queues the blocks that are complete with `tile`. The tiles up to it must have been packed.
  void write_through(std::int64_t tile);

  /// Returns once every queued block is written.
  void flush() { write_down_to(0); }

  /// The counts of the blocks that have been queued.
  [[nodiscard]] const CellCounts& counts() const { return counts_; }
  [[nodiscard]] std::size_t peak_bytes() const { return pool_.allocated_bytes(); }
  [[nodiscard]] double seconds() const { return busy_.seconds(); }

 private:
  struct Pending {
    BlockPool::Block memory;
    CellCounts counts;
  };
  struct Queued;

  Pending& pending_for(std::int64_t block);
  CellCounts pack_band(const PlaneView& plane, std::size_t band, std::byte* block,
                       const Rect& cells);
  void enqueue(std::int64_t block, BlockPool::Block memory);
  /// Writes the encoded blocks at the queue's front, and more until at most `most` remain.
  void write_down_to(std::size_t most);

  BlockSink& sink_;
  const TileGrid& tiles_;
  BlockSet& finished_;
  const BlockSet skipped_;
  std::size_t most_queued_;
  const Cutline* cutline_;
  HiddenCells hidden_cells_;
  std::vector<float> missing_row_;
  BlockPool pool_;
  std::mutex pending_mutex_;
  /// The incomplete blocks, keyed by the last tile that has cells in each, and then by its index.
  std::map<std::pair<std::int64_t, std::int64_t>, Pending> pending_;
  CellCounts counts_;
  BusyTime busy_;
  std::deque<std::shared_ptr<Queued>> queue_;
  tbb::task_group_context uncancelled_{tbb::task_group_context::isolated};
  tbb::task_group encoders_{uncancelled_};  ///< Only idle threads run these, so some may never run.
};

}  // namespace rasterproc
