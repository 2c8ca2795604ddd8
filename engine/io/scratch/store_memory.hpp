#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "core/bytes.hpp"

namespace rasterproc {

class Store;

/// The memory in which a job's stores keep their blocks: what the job's other work leaves of the
/// host's ceiling. Any thread may use it.
class StoreMemory {
 public:
  struct Free {
    void operator()(std::byte* memory) const;
  };

  /// A piece of memory, which a store cuts into blocks.
  struct Chunk {
    std::unique_ptr<std::byte, Free> memory;
    std::size_t bytes = 0;
  };

  explicit StoreMemory(std::uint64_t ceiling_bytes) : ceiling_bytes_(ceiling_bytes) {}

  /// Keeps at least that much of the ceiling free from now on. If it must, it spills stores.
  void leave_free(std::uint64_t bytes, int threads);

  /// A chunk of at least that size, or an empty one if there is no room.
  Chunk take(Store& taker, std::size_t bytes);
  /// Takes back all the chunks of a store.
  void give_back(const Store& giver, std::vector<Chunk> chunks);

 private:
  [[nodiscard]] bool has_room_for(std::uint64_t bytes) const;

  const std::uint64_t ceiling_bytes_;
  std::mutex mutex_;
  std::uint64_t free_bytes_ = 0;
  std::uint64_t held_bytes_ = 0;  ///< In all chunks, whether or not they are in use.
  std::vector<Chunk> spare_;      ///< Fresh memory would first have to be cleared.
  std::list<Store*> holders_;     ///< The earliest first.
};

}  // namespace rasterproc
