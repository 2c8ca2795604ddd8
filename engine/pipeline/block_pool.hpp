#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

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
    const std::scoped_lock lock(mutex_);
    if (spare_.empty()) {
      ++allocated_;
      return Block(new std::byte[block_bytes_]);
    }
    Block block = std::move(spare_.back());
    spare_.pop_back();
    return block;
  }

  void give_back(Block block) {
    const std::scoped_lock lock(mutex_);
    spare_.push_back(std::move(block));
  }

  /// Only while no other thread uses the pool.
  [[nodiscard]] std::size_t allocated_bytes() const { return allocated_ * block_bytes_; }

 private:
  std::size_t block_bytes_;
  std::mutex mutex_;
  std::vector<Block> spare_;
  std::size_t allocated_ = 0;
};

}  // namespace rasterproc
