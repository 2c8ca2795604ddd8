#include "io/mosaic/part_cache.hpp"

#include <algorithm>
#include <cmath>

#include "core/block_pool.hpp"
#include "os/files.hpp"

namespace rasterproc {

struct PartCache::Decoded {
  BlockKey key;
  std::size_t bytes = 0;
  std::mutex decoding{};
  BlockPool::Block memory{};  ///< Null until it is decoded.
};

PartCache::Key PartCache::add(const Demand& demand) {
  const std::scoped_lock lock(mutex_);
  if (demand.are_layers) layers_ += demand.parts;
  codec_bytes_ = std::max(codec_bytes_, demand.codec_bytes);
  bytes_per_thread_ = std::max(bytes_per_thread_, demand.codec_bytes + demand.block_bytes);
  decoded_bytes_ += Bytes(demand.decoded_bytes);
  return std::exchange(next_key_, next_key_ + demand.parts);
}

// A mosaic needs about a row of its parts at a time, and a stack all its layers. A part may take
// two of the process's open files.
std::size_t PartCache::most_idle() const {
  static const std::uint64_t allowed = os::most_open_files() / 5;
  const std::uint64_t wanted = std::min<std::uint64_t>(32 + layers_, 160);
  return std::min({wanted, allowed, share_bytes_ / std::max<std::uint64_t>(codec_bytes_, 1)});
}

std::uint64_t PartCache::most_block_bytes() const {
  return std::min({(keeps_all_ ? 160 : 96) * mib, share_bytes_, decoded_bytes_.count()});
}

std::uint64_t PartCache::held_bytes() const {
  const std::scoped_lock lock(mutex_);
  return std::min<std::uint64_t>(most_idle(), next_key_) * codec_bytes_ + most_block_bytes();
}

void PartCache::with_part(Key key, const Open& open, const std::function<void(BlockSource&)>& use) {
  std::list<Idle> taken;  // whatever is left in it is closed outside the lock
  std::unique_lock lock(mutex_);
  if (const auto found = std::ranges::find(idle_, key, &Idle::key); found != idle_.end())
    taken.splice(taken.end(), idle_, found);
  lock.unlock();
  if (taken.empty()) taken.push_back({key, open()});
  use(*taken.front().part);
  lock.lock();
  // Layers are read in a circle, so to close the least recently used would be to close each in
  // turn.
  if (layers_ > most_idle() && idle_.size() >= most_idle()) return lock.unlock();
  idle_.splice(idle_.begin(), taken);
  while (idle_.size() > most_idle()) taken.splice(taken.end(), idle_, std::prev(idle_.end()));
}

std::shared_ptr<PartCache::Decoded> PartCache::entry_for(BlockKey key, std::size_t bytes,
                                                         bool is_to_keep) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = places_.find(key); found != places_.end()) {
    blocks_.splice(blocks_.begin(), blocks_, found->second);
    return blocks_.front();
  }
  std::shared_ptr<Decoded> entry(new Decoded{key, bytes});
  if (!is_to_keep) return entry;
  places_[key] = blocks_.insert(blocks_.begin(), entry);
  for (kept_bytes_ += bytes; kept_bytes_ > most_block_bytes(); blocks_.pop_back()) {
    kept_bytes_ -= blocks_.back()->bytes;
    places_.erase(blocks_.back()->key);
  }
  return entry;
}

void PartCache::for_each_block(Key key, BlockSource& part, const Rect& cells, const UseBlock& use) {
  const Raster& raster = part.raster();
  const BlockGrid blocks(whole(raster.grid.size), raster.block, raster.part);
  for (const std::int64_t index : blocks.touching(cells)) {
    const Rect own = blocks[index];
    if (part.is_empty(own)) continue;
    const std::shared_ptr<Decoded> entry = entry_for({key, index}, raster.block_bytes(),
                                                     keeps_all_ || intersection(own, cells) != own);
    std::unique_lock lock(entry->decoding);
    if (!entry->memory) {
      BlockPool::Block memory(new std::byte[entry->bytes]);
      part.read(own, own, memory.get());
      entry->memory = std::move(memory);
    }
    lock.unlock();
    use(own, entry->memory.get());
  }
}

void PartCache::read_plane(Key key, BlockSource& part, std::size_t band, const PlaneView& plane) {
  fill_plane(plane, NAN);
  const Rect within = intersection(plane.cells, whole(part.raster().grid.size));
  if (within.empty()) return;
  for_each_block(key, part, within, [&](const Rect& cells, const std::byte* block) {
    unpack(part.raster(), band, block, cells, plane);
  });
}

}  // namespace rasterproc
