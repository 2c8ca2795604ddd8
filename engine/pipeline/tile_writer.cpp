#include "pipeline/tile_writer.hpp"

#include <cmath>
#include <future>

#include "pipeline/parallel.hpp"

namespace rasterproc {
namespace {

/// Copies a plane to `memory`, with its `hidden` cells missing.
PlaneView copy_hiding(const PlaneView& plane, const std::vector<bool>& hidden, void* memory) {
  const PlaneView copy{memory, plane.precision, plane.cells, plane.cells.width};
  with_type(plane.precision, [&]<typename Real>(Real) {
    auto is_hidden = hidden.begin();
    for (std::int64_t y = plane.cells.y; y < plane.cells.bottom(); ++y) {
      for (std::int64_t x = plane.cells.x; x < plane.cells.right(); ++x)
        *copy.at<Real>(x, y) = *is_hidden++ ? static_cast<Real>(NAN) : *plane.at<Real>(x, y);
    }
  });
  return copy;
}

}  // namespace

struct TileWriter::Queued {
  /// Encodes the block, or returns false if another thread has begun to.
  bool try_to_encode() {
    if (taken.exchange(true)) return false;
    encoding();
    return true;
  }

  [[nodiscard]] bool is_encoded() const {
    return write.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  std::int64_t block;
  BlockPool::Block memory;
  std::packaged_task<BlockSink::Write()> encoding;
  std::future<BlockSink::Write> write = encoding.get_future();
  std::atomic<bool> taken = false;
};

TileWriter::TileWriter(BlockSink& sink, const TileGrid& tiles, BlockSet& finished,
                       int queued_blocks, const Cutline* cutline, HiddenCells hidden_cells)
    : sink_(sink),
      tiles_(tiles),
      finished_(finished),
      skipped_(finished),
      most_queued_(static_cast<std::size_t>(queued_blocks)),
      cutline_(cutline),
      hidden_cells_(std::move(hidden_cells)),
      missing_row_(static_cast<std::size_t>(cutline != nullptr ? tiles[0].width : 0), NAN),
      pool_(sink.raster().block_bytes()) {}

TileWriter::~TileWriter() noexcept {
  encoders_.cancel();
  encoders_.wait();
}

void TileWriter::pack(std::int64_t tile, std::span<const PlaneView> planes) {
  std::vector<std::int64_t> blocks = skipped_.grid().touching(tiles_[tile]);
  std::erase_if(blocks, [this](std::int64_t block) { return skipped_.contains(block); });
  for_each_in_parallel(blocks.size(), [&](std::size_t i) {
    busy_.add([&] {
      Pending& block = pending_for(blocks[i]);
      CellCounts counts;
      const Rect cells = intersection(skipped_.grid()[blocks[i]], tiles_[tile]);
      const std::vector<bool> hidden = hidden_cells_ ? hidden_cells_(cells) : std::vector<bool>();
      std::vector<double> copy(hidden.size());
      for (std::size_t band = 0; band < planes.size(); ++band) {
        const PlaneView plane = hidden.empty()
                                    ? planes[band]
                                    : copy_hiding(planes[band].only(cells), hidden, copy.data());
        counts += pack_band(plane, band, block.memory.get(), skipped_.grid()[blocks[i]]);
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
    enqueue(whole_block.key().second, std::move(whole_block.mapped().memory));
  }
}

void TileWriter::enqueue(std::int64_t block, BlockPool::Block memory) {
  const BlockGrid& grid = finished_.grid();
  const Rect cells = moved(grid[block], -grid.region().x, -grid.region().y);
  std::packaged_task<BlockSink::Write()> encoding([this, cells, bytes = memory.get()] {
    return busy_.add([&] { return sink_.encode(cells, bytes); });
  });
  queue_.emplace_back(new Queued{block, std::move(memory), std::move(encoding)});

  if (most_queued_ > 0) {
    encoders_.run([waiting = std::weak_ptr(queue_.back())] {
      if (const auto item = waiting.lock()) item->try_to_encode();
    });
  }
  write_down_to(most_queued_);
}

void TileWriter::write_down_to(std::size_t most) {
  while (!queue_.empty()) {
    if (!queue_.front()->is_encoded()) {
      if (queue_.size() <= most) return;
      // There may be no idle thread, so this one encodes too, and waits only for work under way.
      if (std::ranges::any_of(queue_, &Queued::try_to_encode)) continue;
    }
    const std::shared_ptr<Queued> item = std::move(queue_.front());
    queue_.pop_front();
    busy_.add([write = item->write.get()] { isolated(write); });
    finished_.insert(item->block);
    pool_.give_back(std::move(item->memory));
  }
}

}  // namespace rasterproc
