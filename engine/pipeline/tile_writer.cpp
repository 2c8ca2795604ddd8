#include "pipeline/tile_writer.hpp"

#include "raster/values.hpp"

namespace rasterproc {

TileWriter::TileWriter(BlockSink& sink, const TileGrid& tiles, BlockSet& finished,
                       int queued_blocks)
    : sink_(sink),
      tiles_(tiles),
      skipped_(finished),
      pool_(sink.raster().block_bytes()),
      queue_(sink, finished, pool_, static_cast<std::size_t>(queued_blocks), busy_) {}

void TileWriter::pack(std::int64_t tile, std::span<const PlaneView> planes) {
  std::vector<std::int64_t> blocks = skipped_.grid().touching(tiles_[tile]);
  std::erase_if(blocks, [this](std::int64_t block) { return skipped_.contains(block); });
  for_each_in_parallel(blocks.size(), [&](std::size_t i) {
    busy_.add([&] {
      Pending& block = pending_for(blocks[i]);
      CellCounts counts;
      for (std::size_t band = 0; band < planes.size(); ++band) {
        counts += rasterproc::pack(planes[band], sink_.raster(), band, block.memory.get(),
                                   skipped_.grid()[blocks[i]]);
      }
      const std::scoped_lock lock(pending_mutex_);
      block.counts += counts;
    });
  });
}

TileWriter::Pending& TileWriter::pending_for(std::int64_t block) {
  const Rect cells = skipped_.grid()[block];
  const std::int64_t last = tiles_.last_touching(cells);
  const std::scoped_lock lock(pending_mutex_);
  Pending& pending = pending_[{last, block}];
  if (!pending.memory)
    pending.memory = cells.size() == sink_.raster().block ? pool_.take() : pool_.take_zeroed();
  return pending;
}

void TileWriter::write_through(std::int64_t tile) {
  while (true) {
    std::unique_lock lock(pending_mutex_);
    if (pending_.empty() || pending_.begin()->first.first > tile) return;
    auto whole_block = pending_.extract(pending_.begin());
    lock.unlock();

    counts_ += whole_block.mapped().counts;
    queue_.post(whole_block.key().second, std::move(whole_block.mapped().memory));
  }
}

}  // namespace rasterproc
