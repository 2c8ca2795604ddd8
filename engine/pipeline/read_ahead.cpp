#include "pipeline/read_ahead.hpp"

#include "core/threads.hpp"

namespace rasterproc {

ReadAhead::ReadAhead(std::vector<TileReader*> readers, std::int64_t tiles,
                     std::function<bool(std::int64_t)> is_read, int threads)
    : readers_(std::move(readers)),
      tiles_(tiles),
      is_read_(std::move(is_read)),
      most_threads_(static_cast<std::size_t>(threads)) {}

ReadAhead::~ReadAhead() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  has_changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ReadAhead::extend(std::int64_t count) {
  const std::scoped_lock lock(mutex_);
  for (; count > 0 && next_tile_ < tiles_ && !readers_.empty(); ++next_tile_) {
    if (!is_read_(next_tile_)) continue;
    --count;
    for (TileReader* reader : readers_) {
      for (const std::int64_t block : reader->blocks_of(next_tile_))
        requests_.push_back({reader, next_tile_, block});
    }
  }
  while (threads_.size() < std::min(most_threads_, requests_.size())) {
    threads_.emplace_back([this, delay = threads_.size() * between_connections] { serve(delay); });
  }
  has_changed_.notify_all();
}

void ReadAhead::serve(std::chrono::milliseconds delay) {
  std::unique_lock lock(mutex_);
  has_changed_.wait_for(lock, delay, [this] { return is_ending_; });
  while (true) {
    has_changed_.wait(lock, [this] { return is_ending_ || !requests_.empty(); });
    if (is_ending_) return;
    const auto [reader, tile, block] = requests_.front();
    requests_.pop_front();
    lock.unlock();
    try {
      reader->decode_ahead(tile, block);
    } catch (...) {
      return;  // the tile's own reading meets the same fault, and reports it
    }
    lock.lock();
  }
}

}  // namespace rasterproc
