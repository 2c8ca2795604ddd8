#include "device/slots/launch_lock.hpp"

#include <mutex>

namespace rasterproc {
namespace {

/// Whose launches may be under way. It has nothing to destroy, so it outlasts a static engine.
struct Holder {
  std::mutex mutex;
  const LaunchLock* holder = nullptr;
};

Holder& process_holder() {
  static constinit Holder only;
  return only;
}

}  // namespace

LaunchLock::~LaunchLock() {
  if (!needed_) return;
  auto& [mutex, holder] = process_holder();
  const std::scoped_lock lock(mutex);
  if (holder == this) holder = nullptr;
}

cl::Event LaunchLock::take(const std::function<cl::Event()>& enqueue) {
  if (!needed_) return enqueue();
  auto& [mutex, holder] = process_holder();
  const std::scoped_lock lock(mutex);
  // A launch that failed has ended too, and its own job will hear of the failure.
  if (holder != nullptr && holder != this) clWaitForEvents(1, &holder->last_launch_());
  last_launch_ = enqueue();
  holder = this;
  return last_launch_;
}

}  // namespace rasterproc
