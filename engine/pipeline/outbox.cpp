#include "pipeline/outbox.hpp"

#include <algorithm>
#include <atomic>
#include <future>

namespace rasterproc {

struct Outbox::Parcel {
  /// False if another thread has begun to.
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

Outbox::Outbox(BlockSink& sink, BlockSet& finished, BlockPool& pool, std::size_t capacity,
               BusyTime& busy)
    : sink_(sink), finished_(finished), pool_(pool), capacity_(capacity), busy_(busy) {}

Outbox::~Outbox() = default;

void Outbox::post(std::int64_t block, BlockPool::Block memory) {
  const BlockGrid& grid = finished_.grid();
  const Rect cells = moved(grid[block], -grid.region().x, -grid.region().y);
  std::packaged_task<BlockSink::Write()> encoding([this, cells, bytes = memory.get()] {
    return busy_.add([&] { return sink_.encode(cells, bytes); });
  });
  parcels_.emplace_back(new Parcel{block, std::move(memory), std::move(encoding)});

  if (capacity_ > 0) {
    errands_.start([waiting = std::weak_ptr(parcels_.back())] {
      if (const auto parcel = waiting.lock()) parcel->try_to_encode();
    });
  }
  write_down_to(capacity_);
}

void Outbox::write_down_to(std::size_t most) {
  while (!parcels_.empty()) {
    if (!parcels_.front()->is_encoded()) {
      if (parcels_.size() <= most) return;
      // No other thread need ever come, so this one waits only for work that is under way.
      if (std::ranges::any_of(parcels_, &Parcel::try_to_encode)) continue;
    }
    const std::shared_ptr<Parcel> parcel = std::move(parcels_.front());
    parcels_.pop_front();
    busy_.add([write = parcel->write.get()] { isolated(write); });
    finished_.insert(parcel->block);
    pool_.give_back(std::move(parcel->memory));
  }
}

}  // namespace rasterproc
