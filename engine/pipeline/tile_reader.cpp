#include "pipeline/tile_reader.hpp"

#include <algorithm>
#include <cmath>
#include "pipeline/parallel.hpp"
#include "raster/values.hpp"

namespace rasterproc {

TileReader::TileReader(BlockSource& source, std::vector<BandToPlane> feeds, const TileGrid& tiles,
                       Halo halo, std::int64_t period)
    : source_(source),
      feeds_(std::move(feeds)),
      tiles_(tiles),
      halo_(halo),
      period_(period),
      blocks_(whole(source.raster().grid.size), source.raster().block, source.raster().part),
      needed_(cells_to_read(tiles.window(), halo, source.raster().grid.size, period)),
      pool_(source.raster().block_bytes()) {}

bool TileReader::read(std::int64_t tile, std::span<const PlaneView> planes, bool in_parallel) {
  const Rect wanted = grown(tiles_[tile], halo_);
  const Size raster = blocks_.region().size();
  const std::vector<Piece> pieces = pieces_of(wanted, raster, period_);
  const std::vector<std::int64_t> blocks = blocks_of(tile);

  // Neighbouring tiles are read at the same time and share blocks. One that another thread is busy
  // with is left for a second round, by when there is seldom anything to wait for.
  std::vector<char> copied(blocks.size());
  std::atomic<bool> has_large_cells = false;
  const auto fetch = [&](std::size_t i, bool may_wait) {
    if (source_.is_empty(blocks_[blocks[i]])) {
      copy(blocks[i], nullptr, pieces, planes);
      copied[i] = 1;
      return;
    }
    Entry& entry = entry_for(blocks[i], tile);
    std::unique_lock lock(entry.decoding, std::try_to_lock);
    if (!lock && !may_wait) return;
    if (!lock) lock.lock();
    if (!entry.block) decode(blocks[i], entry);
    lock.unlock();
    if (copy(blocks[i], entry.block.get(), pieces, planes)) has_large_cells = true;
    copied[i] = 1;
  };
  if (in_parallel && source_.most_readers() > 1) {
    for_each_in_parallel(blocks.size(), [&](std::size_t i) { fetch(i, false); });
  }
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (copied[i] == 0) fetch(i, true);
  }

  busy_.add([&] {
    for (const BandToPlane& feed : feeds_) {
      fill_surroundings(planes[feed.plane], wanted, raster, feed.edge, period_ > 0);
    }
  });
  return has_large_cells;
}

std::vector<std::int64_t> TileReader::blocks_of(std::int64_t tile) const {
  std::vector<std::int64_t> blocks;
  for (const Piece& piece : pieces_of(grown(tiles_[tile], halo_), blocks_.region().size(), period_))
    std::ranges::copy(blocks_.touching(piece.cells), std::back_inserter(blocks));
  std::ranges::sort(blocks);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  return blocks;
}

void TileReader::decode_ahead(std::int64_t tile, std::int64_t block) {
  if (source_.is_empty(blocks_[block])) return;
  std::unique_lock entries(entries_mutex_);
  if (tile <= last_released_) return;
  // While the entry is locked and empty, its tile cannot be read to the end, nor it be released.
  Entry& entry = entries_[key_of(block, tile)];
  const std::unique_lock decoding(entry.decoding, std::try_to_lock);
  if (!decoding || entry.block) return;
  entries.unlock();
  decode(block, entry);
}

TileReader::Key TileReader::key_of(std::int64_t block, std::int64_t tile) const {
  Rect reach = grown(blocks_[block], halo_);
  // A block beside the globe's seam serves both ends of a row of tiles.
  if (period_ > 0 && reach.x <= 0) reach.width = blocks_.region().width - reach.x;
  return {tiles_.last_touching(reach, tiles_.panel_of(tile)), block};
}

TileReader::Entry& TileReader::entry_for(std::int64_t block, std::int64_t tile) {
  const Key key = key_of(block, tile);
  const std::scoped_lock lock(entries_mutex_);
  return entries_[key];
}

void TileReader::decode(std::int64_t block, Entry& entry) {
  BlockPool::Block memory = pool_.take();
  const Rect cells = blocks_[block];
  busy_.add(
      [&] { isolated([&] { source_.read(cells, intersection(cells, needed_), memory.get()); }); });
  entry.block = std::move(memory);
  ++blocks_decoded_;
}

bool TileReader::copy(std::int64_t block, const std::byte* values, std::span<const Piece> pieces,
                      std::span<const PlaneView> planes) {
  bool has_large_cells = false;
  busy_.add([&] {
    for (const auto& [cells, shift] : pieces) {
      for (const BandToPlane& feed : feeds_) {
        const Rect block_cells = moved(blocks_[block], shift, 0);
        const Rect common = intersection(block_cells, moved(cells, shift, 0));
        if (common.empty()) continue;
        if (values == nullptr) {
          fill_plane(planes[feed.plane].only(common), NAN);
        } else {
          has_large_cells |= unpack(source_.raster(), feed.band, values, block_cells,
                                    planes[feed.plane].only(common));
        }
      }
    }
  });
  return has_large_cells;
}

void TileReader::release_through(std::int64_t tile) {
  const std::scoped_lock lock(entries_mutex_);
  last_released_ = tile;
  while (!entries_.empty() && entries_.begin()->first.first <= tile) {
    pool_.give_back(std::move(entries_.begin()->second.block));
    entries_.erase(entries_.begin());
  }
}

}  // namespace rasterproc
