#pragma once

#include <deque>
#include <memory>

#include "core/block_grid.hpp"
#include "core/block_pool.hpp"
#include "core/stopwatch.hpp"
#include "pipeline/parallel.hpp"
#include "raster/raster.hpp"

namespace rasterproc {

/// Whole blocks on their way to a sink. They are encoded on any thread and written in order, so a
/// slot is freed early and the file is the same on every run.
///
/// Only one thread at a time may call it, from within the sweep's TBB arena.
class EncodeQueue {
 public:
  /// At most `capacity` blocks wait between calls. Each goes into `finished` as it is written, and
  /// its memory back to `pool`.
  EncodeQueue(BlockSink& sink, BlockSet& finished, BlockPool& pool, std::size_t capacity,
              BusyTime& busy);
  EncodeQueue(const EncodeQueue&) = delete;
  EncodeQueue& operator=(const EncodeQueue&) = delete;

  void post(std::int64_t block, BlockPool::Block memory);
  void flush() { write_down_to(0); }

 private:
  struct Item;

  void write_down_to(std::size_t most);

  BlockSink& sink_;
  BlockSet& finished_;
  BlockPool& pool_;
  std::size_t capacity_;
  BusyTime& busy_;
  std::deque<std::shared_ptr<Item>> items_;
  BackgroundTasks tasks_;
};

}  // namespace rasterproc
