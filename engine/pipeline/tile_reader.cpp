#include "pipeline/tile_reader.hpp"

#include "pipeline/parallel.hpp"
#include "raster/edges.hpp"
#include "raster/values.hpp"

namespace rasterproc {

TileReader::TileReader(BlockSource& source, std::vector<BandToPlane> feeds, const TileGrid& tiles,
                       Halo halo)
    : source_(source),
      feeds_(std::move(feeds)),
      tiles_(tiles),
      halo_(halo),
      blocks_(whole(source.raster().grid.size), source.raster().block, source.raster().part),
      pool_(source.raster().block_bytes()) {}

void TileReader::read(std::int64_t tile, std::span<const PlaneView> planes) {
  const Rect wanted = grown(tiles_[tile], halo_);
  const std::vector<std::int64_t> blocks = blocks_.touching(wanted);

  // Neighbouring tiles are read at the same time and share blocks. One that another thread is busy
  // with is left for a second round, by when there is seldom anything to wait for.
  std::vector<char> copied(blocks.size());
  const auto fetch = [&](std::size_t i, bool may_wait) {
    Entry& entry = entry_for(blocks[i], tile);
    std::unique_lock lock(entry.decoding, std::try_to_lock);
    if (!lock && !may_wait) return;
    if (!lock) lock.lock();
    if (!entry.block) decode(blocks[i], entry);
    lock.unlock();
    copy(blocks[i], entry, wanted, planes);
    copied[i] = 1;
  };
  if (source_.most_readers() > 1) {
    for_each_in_parallel(blocks.size(), [&](std::size_t i) { fetch(i, false); });
  }
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (copied[i] == 0) fetch(i, true);
  }

  busy_.add([&] {
    for (const BandToPlane& feed : feeds_) {
      fill_surroundings(planes[feed.plane], wanted, blocks_.region().size(), feed.edge);
    }
  });
}

TileReader::Entry& TileReader::entry_for(std::int64_t block, std::int64_t tile) {
  const std::int64_t last =
      tiles_.last_touching(grown(blocks_[block], halo_), tiles_.panel_of(tile));
  const std::scoped_lock lock(entries_mutex_);
  return entries_[{last, block}];
}

void TileReader::decode(std::int64_t block, Entry& entry) {
  BlockPool::Block memory = pool_.take();
  busy_.add([&] { isolated([&] { source_.read(blocks_[block], memory.get()); }); });
  entry.block = std::move(memory);
  ++blocks_decoded_;
}

void TileReader::copy(std::int64_t block, const Entry& entry, const Rect& cells,
                      std::span<const PlaneView> planes) {
  busy_.add([&] {
    for (const BandToPlane& feed : feeds_) {
      unpack(source_.raster(), feed.band, entry.block.get(), blocks_[block],
             planes[feed.plane].only(cells));
    }
  });
}

void TileReader::release_through(std::int64_t tile) {
  const std::scoped_lock lock(entries_mutex_);
  while (!entries_.empty() && entries_.begin()->first.first <= tile) {
    pool_.give_back(std::move(entries_.begin()->second.block));
    entries_.erase(entries_.begin());
  }
}

}  // namespace rasterproc
