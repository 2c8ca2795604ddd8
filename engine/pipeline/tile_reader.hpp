#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>

#include "core/block_grid.hpp"
#include "core/block_pool.hpp"
#include "core/stopwatch.hpp"
#include "core/tile_grid.hpp"
#include "raster/edges.hpp"
#include "raster/raster.hpp"
#include "schedule/plane_view.hpp"

namespace rasterproc {

/// One band of a source that goes into one input plane.
struct BandToPlane {
  std::size_t band = 0;
  std::size_t plane = 0;
  Edge edge = Edge::nodata;
};

/// Puts tiles and their halos together from the blocks of one source.
///
/// A block is decoded by the first tile that reaches it and kept for the last, so that within a
/// panel none is decoded twice. budget/held_blocks.hpp says how many are kept at once.
class TileReader {
 public:
  /// With a `period`, a halo beyond one side of the raster is read from the other: see Graph.
  TileReader(BlockSource& source, std::vector<BandToPlane> feeds, const TileGrid& tiles, Halo halo,
             std::int64_t period);

  /// Fills those of `planes` that this source feeds. Several tiles may be read at once. With
  /// `in_parallel`, idle threads decode some of the blocks. Returns whether unpack() found large
  /// cells.
  bool read(std::int64_t tile, std::span<const PlaneView> planes, bool in_parallel);

  /// The blocks that a tile and its halo touch, in rising order.
  [[nodiscard]] std::vector<std::int64_t> blocks_of(std::int64_t tile) const;

  /// Decodes one of a tile's blocks, unless another thread has begun to. The tile must be read
  /// before it is released.
  void decode_ahead(std::int64_t tile, std::int64_t block);

  /// Frees the blocks that no tile after `tile` needs. The tiles up to it must have been read.
  void release_through(std::int64_t tile);

  [[nodiscard]] std::int64_t blocks_decoded() const { return blocks_decoded_; }
  [[nodiscard]] std::size_t peak_bytes() const { return pool_.allocated_bytes(); }
  [[nodiscard]] double seconds() const { return busy_.seconds(); }

 private:
  struct Entry {
    std::mutex decoding;
    BlockPool::Block block;  ///< Null until it is decoded.
  };

  using Key = std::pair<std::int64_t, std::int64_t>;

  [[nodiscard]] Key key_of(std::int64_t block, std::int64_t tile) const;
  Entry& entry_for(std::int64_t block, std::int64_t tile);
  void decode(std::int64_t block, Entry& entry);
  /// `values` is null for a block whose cells are all missing.
  bool copy(std::int64_t block, const std::byte* values, std::span<const Piece> pieces,
            std::span<const PlaneView> planes);

  BlockSource& source_;
  std::vector<BandToPlane> feeds_;
  const TileGrid& tiles_;
  Halo halo_;
  std::int64_t period_;
  BlockGrid blocks_;
  Rect needed_;
  BlockPool pool_;
  std::mutex entries_mutex_;
  /// The decoded blocks, keyed by the last tile that needs each, and then by its index.
  std::map<Key, Entry> entries_;
  std::int64_t last_released_ = -1;
  std::atomic<std::int64_t> blocks_decoded_ = 0;
  BusyTime busy_;
};

}  // namespace rasterproc
