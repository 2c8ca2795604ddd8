#pragma once

#include <memory>
#include <string_view>

#include "budget/limits.hpp"
#include "device/slots/timeline.hpp"
#include "schedule/slot_plan.hpp"
#include "schedule/slots.hpp"

namespace rasterproc {

/// One OpenCL device, started and ready. The rest of the engine needs nothing else of this folder.
class Device {
 public:
  /// `wanted` is as for Engine.
  explicit Device(std::string_view wanted);
  ~Device();

  [[nodiscard]] const DeviceLimits& limits() const { return limits_; }

  /// Builds a program and asks the driver about it. If it does not compile, throws a kernel error
  /// that holds the log.
  KernelLimits inspect(const Program& program);

  /// Makes all the memory that the plan bills, or finds it among the recycled slots. The usage must
  /// outlive the slots.
  std::unique_ptr<Slots> allocate(const SlotPlan& plan, DeviceUsage& usage);

  /// After a sweep that has finished: keeps the slots for a later job, if they are small.
  void recycle(std::unique_ptr<Slots> slots);

  /// Lets go of the OpenCL context, which may be damaged. The next call makes a new one.
  void restart();

 private:
  class Connection;

  std::unique_ptr<Connection> connection_;
  DeviceLimits limits_;
};

}  // namespace rasterproc
