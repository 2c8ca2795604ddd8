#include "io/scratch/store_memory.hpp"

#include <algorithm>

#include "io/scratch/store.hpp"
#include "os/system.hpp"

namespace rasterproc {
namespace {

constexpr std::size_t usual_chunk_bytes = 4 * mib;
constexpr std::align_val_t huge_page{2 * mib};

}  // namespace

void StoreMemory::Free::operator()(std::byte* memory) const { operator delete(memory, huge_page); }

// A quarter of the ceiling is never taken, since allocators hold more than the bills say.
bool StoreMemory::has_room_for(std::uint64_t bytes) const {
  return held_bytes_ + bytes + free_bytes_ + ceiling_bytes_ / 4 <= ceiling_bytes_;
}

void StoreMemory::leave_free(std::uint64_t bytes, int threads) {
  std::unique_lock lock(mutex_);
  free_bytes_ = std::max(free_bytes_, bytes);
  while (held_bytes_ > 0 && !has_room_for(0)) {
    if (spare_.empty()) {
      Store* earliest = holders_.front();
      lock.unlock();
      earliest->spill(threads);
      lock.lock();
    } else {
      held_bytes_ -= spare_.back().bytes;
      spare_.pop_back();
    }
  }
}

StoreMemory::Chunk StoreMemory::take(Store& taker, std::size_t bytes) {
  bytes = std::max(bytes, usual_chunk_bytes);
  const std::scoped_lock lock(mutex_);
  Chunk chunk;
  if (!spare_.empty() && spare_.back().bytes >= bytes) {
    chunk = std::move(spare_.back());
    spare_.pop_back();
  } else if (has_room_for(bytes)) {
    chunk.memory.reset(static_cast<std::byte*>(operator new(bytes, huge_page)));
    held_bytes_ += chunk.bytes = bytes;
    os::prefer_huge_pages({chunk.memory.get(), bytes});
  }
  if (chunk.memory && std::ranges::count(holders_, &taker) == 0) holders_.push_back(&taker);
  return chunk;
}

void StoreMemory::give_back(const Store& giver, std::vector<Chunk> chunks) {
  const std::scoped_lock lock(mutex_);
  std::erase(holders_, &giver);
  std::ranges::move(chunks, std::back_inserter(spare_));
}

}  // namespace rasterproc
