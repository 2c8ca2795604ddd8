#include "device/turn.hpp"

#include <mutex>

namespace rasterproc {
namespace {

/// Whose launches may be under way. It has nothing to destroy, so it outlasts a static engine.
struct Floor {
  std::mutex mutex;
  const Turn* holder = nullptr;
};

Floor& the_floor() {
  static constinit Floor only;
  return only;
}

}  // namespace

Turn::~Turn() {
  if (!needed_) return;
  auto& [mutex, holder] = the_floor();
  const std::scoped_lock lock(mutex);
  if (holder == this) holder = nullptr;
}

cl::Event Turn::take(const std::function<cl::Event()>& enqueue) {
  if (!needed_) return enqueue();
  auto& [mutex, holder] = the_floor();
  const std::scoped_lock lock(mutex);
  // A launch that failed has ended too, and its own job will hear of the failure.
  if (holder != nullptr && holder != this) clWaitForEvents(1, &holder->last_launch_());
  last_launch_ = enqueue();
  holder = this;
  return last_launch_;
}

}  // namespace rasterproc
