#pragma once

#include <mutex>
#include <utility>
#include <vector>

namespace rasterproc {

/// Things that serve one thread at a time, of which there come to be as many as are used at once.
template <typename Thing>
class Pool {
 public:
  /// An idle one, or else a new one from `make`.
  template <typename Make>
  Thing take(const Make& make) {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      return make();
    }
    Thing thing = std::move(idle_.back());
    idle_.pop_back();
    return thing;
  }

  void give_back(Thing thing) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(thing));
  }

 private:
  std::mutex mutex_;
  std::vector<Thing> idle_;
};

}  // namespace rasterproc
