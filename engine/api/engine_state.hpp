#pragma once

#include <atomic>

#include "run/device_choice.hpp"

namespace rasterproc {

class Engine::State {
 public:
  using Work = std::function<Report(OpenedJob&, Device&, RunContext&)>;

  explicit State(const std::string& wanted);

  [[nodiscard]] const DeviceChoice& devices() const { return devices_; }

  /// Opens the job while the device starts, if this is its first, and then calls `work`.
  Report take_job(const Job& job, const Callbacks& callbacks, bool is_to_run, const Work& work);

 private:
  std::atomic<bool> is_started_ = false;
  DeviceChoice devices_;
};

}  // namespace rasterproc
