#include "device/slots/launch_lock.hpp"

namespace rasterproc {
namespace {

// The lock whose launches may be under way. Both are trivial, so they outlast a static engine.
constinit std::mutex launch_mutex;
const LaunchLock* launch_holder = nullptr;

}  // namespace

LaunchLock::~LaunchLock() {
  if (!needed_) return;
  const std::scoped_lock lock(launch_mutex);
  if (launch_holder == this) launch_holder = nullptr;
}

cl::Event LaunchLock::take(const std::function<cl::Event()>& enqueue) {
  if (!needed_) return enqueue();
  const std::scoped_lock lock(launch_mutex);
  // The wait's status is ignored: a failed launch has ended too, and its own job reports it.
  if (launch_holder != nullptr && launch_holder != this)
    clWaitForEvents(1, &launch_holder->last_launch_());
  last_launch_ = enqueue();
  launch_holder = this;
  return last_launch_;
}

}  // namespace rasterproc
