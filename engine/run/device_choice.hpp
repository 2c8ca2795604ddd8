#pragma once

#include <functional>
#include <future>

#include "device/device.hpp"
#include "job/opened_job.hpp"
#include "run/run_context.hpp"

namespace rasterproc {

/// The device that an engine was asked for and, for "auto", a CPU to fall back on. Each starts when
/// it is first needed. Copies share the devices.
class DeviceChoice {
 public:
  explicit DeviceChoice(const std::string& wanted);

  /// Starts the chosen device. If it cannot start, with_fallback() finds that out.
  void start() const { chosen_.wait(); }

  /// Calls `work` with the chosen device. If that is a GPU that "auto" chose, and it cannot so much
  /// as begin, calls it again with a CPU. Once a block is written no other device may go on, since
  /// its bits could differ.
  void with_fallback(const OpenedJob& opened, RunContext& context,
                     const std::function<void(Device&)>& work) const;

 private:
  using FutureDevice = std::shared_future<std::shared_ptr<Device>>;

  static FutureDevice on_demand(const std::string& wanted);
  [[nodiscard]] Device* cpu_that_can_run(const OpenedJob& opened) const;

  FutureDevice chosen_;
  FutureDevice cpu_;
};

}  // namespace rasterproc
