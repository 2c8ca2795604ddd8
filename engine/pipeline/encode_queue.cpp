#include "pipeline/encode_queue.hpp"

#include <future>

namespace rasterproc {

struct EncodeQueue::Item {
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

EncodeQueue::EncodeQueue(BlockSink& sink, BlockSet& finished, BlockPool& pool, std::size_t capacity,
                         BusyTime& busy)
    : sink_(sink), finished_(finished), pool_(pool), capacity_(capacity), busy_(busy) {}

void EncodeQueue::post(std::int64_t block, BlockPool::Block memory) {
  const BlockGrid& grid = finished_.grid();
  const Rect cells = moved(grid[block], -grid.region().x, -grid.region().y);
  std::packaged_task<BlockSink::Write()> encoding([this, cells, bytes = memory.get()] {
    return busy_.add([&] { return sink_.encode(cells, bytes); });
  });
  items_.emplace_back(new Item{block, std::move(memory), std::move(encoding)});

  if (capacity_ > 0) {
    tasks_.start([waiting = std::weak_ptr(items_.back())] {
      if (const auto item = waiting.lock()) item->try_to_encode();
    });
  }
  write_down_to(capacity_);
}

void EncodeQueue::write_down_to(std::size_t most) {
  while (!items_.empty()) {
    if (!items_.front()->is_encoded()) {
      if (items_.size() <= most) return;
      // There may be no idle thread, so this one encodes too, and waits only for work under way.
      if (std::ranges::any_of(items_, &Item::try_to_encode)) continue;
    }
    const std::shared_ptr<Item> item = std::move(items_.front());
    items_.pop_front();
    busy_.add([write = item->write.get()] { isolated(write); });
    finished_.insert(item->block);
    pool_.give_back(std::move(item->memory));
  }
}

}  // namespace rasterproc
