#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>

#include "core/pool.hpp"

namespace rasterproc {

/// Memory for blocks of one size. It is used again rather than freed, which saves the page faults,
/// and keeps the total at the most that were held at once, whatever the allocator does.
class BlockPool {
 public:
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would spend time on zeroing it
  using Block = std::unique_ptr<std::byte[]>;

  explicit BlockPool(std::size_t block_bytes) : block_bytes_(block_bytes) {}

  /// Holds whatever it held before.
  Block take() {
    return spare_.take([this] {
      ++allocated_;
      return Block(new std::byte[block_bytes_]);
    });
  }

  /// For a block at a raster's edge: the part beyond goes into the file too, and nothing fills it.
  Block take_zeroed() {
    Block block = take();
    std::fill_n(block.get(), block_bytes_, std::byte{0});
    return block;
  }

  void give_back(Block block) { spare_.give_back(std::move(block)); }

  [[nodiscard]] std::size_t allocated_bytes() const { return allocated_ * block_bytes_; }

 private:
  std::size_t block_bytes_;
  Pool<Block> spare_;
  std::atomic<std::size_t> allocated_ = 0;
};

}  // namespace rasterproc
