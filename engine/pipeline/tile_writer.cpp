#include "pipeline/tile_writer.hpp"

#include <cmath>
#include "raster/values.hpp"

namespace rasterproc {

TileWriter::TileWriter(BlockSink& sink, const TileGrid& tiles, BlockSet& finished,
                       int queued_blocks, const Cutline* cutline)
    : sink_(sink),
      tiles_(tiles),
      skipped_(finished),
      cutline_(cutline),
      missing_row_(static_cast<std::size_t>(cutline != nullptr ? tiles[0].width : 0), NAN),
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
        counts += pack_band(planes[band], band, block.memory.get(), skipped_.grid()[blocks[i]]);
      }
      const std::scoped_lock lock(pending_mutex_);
      block.counts += counts;
    });
  });
}

CellCounts TileWriter::pack_band(const PlaneView& plane, std::size_t band, std::byte* block,
                                 const Rect& cells) {
  if (cutline_ == nullptr) return rasterproc::pack(plane, sink_.raster(), band, block, cells);
  CellCounts counts;
  cutline_->divide(intersection(plane.cells, cells), [&](const Rect& piece, bool is_inside) {
    const PlaneView from = is_inside ? plane.only(piece)
                                     : PlaneView{missing_row_.data(), Precision::float32, piece, 0};
    counts += rasterproc::pack(from, sink_.raster(), band, block, cells);
  });
  return counts;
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
