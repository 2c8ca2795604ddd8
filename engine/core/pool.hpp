#pragma once

#include <mutex>
#include <utility>
#include <vector>

namespace rasterproc {

/// Reusable objects that each serve one thread at a time. It grows to the most in use at once.
template <typename Object>
class Pool {
 public:
  /// Returns an idle object, or else a new one from `make`.
  template <typename Make>
  Object take(const Make& make) {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      return make();
    }
    Object object = std::move(idle_.back());
    idle_.pop_back();
    return object;
  }

  void give_back(Object object) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(object));
  }

 private:
  std::mutex mutex_;
  std::vector<Object> idle_;
};

}  // namespace rasterproc
