#include "whole/agenda.hpp"

#include <utility>

namespace rasterproc::operations {

void Agenda::list(std::int64_t tile) {
  wake(tile, 0);
  const std::scoped_lock lock(mutex_);
  listed_ += std::exchange(entries_[tile].is_listed, true) ? 0 : 1;
}

void Agenda::wake(std::int64_t tile, double priority) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_[tile];
  if (entry.waits && (entry.is_listed || entry.priority <= priority)) return;
  ready_.erase({entry.priority, tile});
  entry.priority = priority;
  entry.waits = true;
  if (!entry.has_visitor) ready_.emplace(priority, tile);
}

bool Agenda::has_listed() const {
  const std::scoped_lock lock(mutex_);
  return listed_ > 0;
}

void Agenda::work(const std::function<void(std::int64_t)>& visit) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return has_failed_ || !ready_.empty() || visitors_ == 0; });
    if (has_failed_ || ready_.empty()) return changed_.notify_all();
    const std::int64_t tile = ready_.extract(ready_.begin()).value().second;
    Entry& entry = entries_[tile];
    listed_ -= entry.is_listed ? 1 : 0;
    entry = {.has_visitor = true};
    ++visitors_;
    // A thread is roused only for a tile that the waker does not take itself.
    if (!ready_.empty()) changed_.notify_one();
    lock.unlock();
    try {
      visit(tile);
    } catch (...) {
      lock.lock();
      has_failed_ = true;
      changed_.notify_all();
      throw;
    }
    lock.lock();
    --visitors_;
    entry.has_visitor = false;
    if (entry.waits) ready_.emplace(entry.priority, tile);
  }
}

}  // namespace rasterproc::operations
