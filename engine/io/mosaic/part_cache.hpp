#pragma once

#include <atomic>
#include <functional>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "core/bytes.hpp"
#include "raster/values.hpp"
#include "resample/resampler.hpp"

namespace rasterproc {

/// The rasters that a job's mosaics and stacks have open, and those of their decoded blocks that
/// may be wanted again. Both are bounded however many parts there are: the least recently used go.
///
/// Any thread may use it once the job's sources are made.
class PartCache {
 public:
  using Key = std::uint64_t;
  using Open = std::function<std::shared_ptr<BlockSource>()>;
  using UseBlock = std::function<void(const Rect& cells, const std::byte* block)>;

  /// Some parts that are alike in what they need.
  struct Demand {
    std::size_t parts = 1;
    std::uint64_t codec_bytes = 0;    ///< What one holds while it is open.
    std::uint64_t block_bytes = 0;    ///< Of a block that is read through for_each_block().
    std::uint64_t decoded_bytes = 0;  ///< Of all the blocks that may be kept.
    bool are_layers = false;          ///< Whether every tile reads from all of them.
  };

  /// Takes at most a quarter of the host's ceiling, besides what each reading thread needs.
  explicit PartCache(std::uint64_t host_ceiling_bytes) : share_bytes_(host_ceiling_bytes / 8) {}

  /// Makes room for parts, which then have keys that count up from the one returned.
  Key add(const Demand& demand);

  /// A key for a part that fits in the room which has been made for others.
  Key spare_key() { return next_spare_key_--; }

  /// Keeps blocks that have been used whole too, for outputs that each read their neighbours'
  /// edges.
  void keep_all_blocks() { keeps_all_ = true; }

  /// Calls `use` with a part that no other thread has, and which it opens if none is idle.
  void with_part(Key key, const Open& open, const std::function<void(BlockSource&)>& use);

  /// Calls `use` for each block of a part that has one of `cells` and is not known to be empty.
  void for_each_block(Key key, BlockSource& part, const Rect& cells, const UseBlock& use);

  /// Fills a plane with a band of a part. Cells outside the part are missing.
  void read_plane(Key key, BlockSource& part, std::size_t band, const PlaneView& plane);

  /// The most memory that it holds, and the most that it needs for each reading thread besides.
  [[nodiscard]] std::uint64_t held_bytes() const;
  [[nodiscard]] std::uint64_t bytes_per_thread() const { return bytes_per_thread_; }

  Resampler resampler;  ///< For the parts that are on another grid.

 private:
  struct Idle {
    Key key;
    std::shared_ptr<BlockSource> part;
  };
  struct Decoded;
  using BlockKey = std::pair<Key, std::int64_t>;

  [[nodiscard]] std::size_t most_idle() const;
  [[nodiscard]] std::uint64_t most_block_bytes() const;
  std::shared_ptr<Decoded> entry_for(BlockKey key, std::size_t bytes, bool is_to_keep);

  std::uint64_t share_bytes_;
  bool keeps_all_ = false;
  mutable std::mutex mutex_;
  Key next_key_ = 0;
  std::atomic<Key> next_spare_key_ = std::numeric_limits<Key>::max();
  std::size_t layers_ = 0;
  std::uint64_t codec_bytes_ = 0;  ///< The largest of any part.
  std::uint64_t bytes_per_thread_ = 0;
  Bytes decoded_bytes_;
  std::list<Idle> idle_;  ///< The latest first.
  std::list<std::shared_ptr<Decoded>> blocks_;
  std::map<BlockKey, std::list<std::shared_ptr<Decoded>>::iterator> places_;
  std::uint64_t kept_bytes_ = 0;
};

}  // namespace rasterproc
