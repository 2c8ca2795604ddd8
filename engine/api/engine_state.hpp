#pragma once

#include <atomic>
#include <future>

#include "run/device_choice.hpp"

namespace rasterproc {

class Engine::State {
 public:
  explicit State(const std::string& wanted);

  [[nodiscard]] const DeviceChoice& devices() const { return devices_; }

  /// Starts the device on another thread, if this is the first job, so that the job can be opened
  /// meanwhile. The future's destructor waits: a process that exits while a driver starts may
  /// crash.
  std::future<void> start();

 private:
  std::atomic<bool> is_started_ = false;
  DeviceChoice devices_;
};

}  // namespace rasterproc
