#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "pipeline/tile_reader.hpp"

namespace rasterproc {

/// Fetches the blocks of coming tiles from remote sources. It has threads of its own, which mostly
/// wait for a server, so the requests in flight do not depend on the number of cores.
class ReadAhead {
 public:
  /// The readers must outlive this, and must read every one of the `tiles` that `is_read`.
  ReadAhead(std::vector<TileReader*> readers, std::int64_t tiles,
            std::function<bool(std::int64_t)> is_read, int threads);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  /// Asks for the blocks of the next `count` tiles that are read. For one thread at a time.
  void extend(std::int64_t count);

 private:
  struct Request {
    TileReader* reader;
    std::int64_t tile;
    std::int64_t block;
  };

  void serve(std::chrono::milliseconds delay);

  std::vector<TileReader*> readers_;
  std::int64_t tiles_;
  std::function<bool(std::int64_t)> is_read_;
  std::int64_t next_tile_ = 0;
  std::size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable has_changed_;
  std::deque<Request> requests_;
  bool is_ending_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace rasterproc
