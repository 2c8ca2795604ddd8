#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>

#include "core/pool.hpp"

namespace rasterproc {

/// Memory for blocks of one size. Reusing it saves page faults, and keeps the total at the most
/// that was held at once, whatever the allocator does.
class BlockPool {
 public:
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would spend time on zeroing it
  using Block = std::unique_ptr<std::byte[]>;

  explicit BlockPool(std::size_t block_bytes) : block_bytes_(block_bytes) {}

  /// Returns a block whose contents are undefined.
  Block take() {
    return spare_.take([this] {
      ++allocated_;
      return Block(new std::byte[block_bytes_]);
    });
  }

  /// Returns zeros, for a block at a raster's edge, whose padding is written but never filled.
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
