#pragma once

#include <memory>
#include <string_view>

#include "budget/limits.hpp"
#include "device/slots/timeline.hpp"
#include "schedule/slots.hpp"

namespace rasterproc {

class Context;

/// One started OpenCL device, which builds programs and allocates the slots that run them.
class Device {
 public:
  /// Starts the device that `wanted` selects, as for Engine's constructor.
  explicit Device(std::string_view wanted);
  ~Device();

  [[nodiscard]] const DeviceLimits& limits() const { return limits_; }

  /// Builds a program and asks the driver about it. If it does not compile, throws a kernel error
  /// that holds the log.
  KernelLimits inspect(const Program& program);

  /// Allocates all the memory that the plan bills, or reuses recycled slots. `usage` must outlive
  /// the slots.
  std::unique_ptr<Slots> allocate(const SlotPlan& plan, DeviceUsage& usage);

  /// Keeps the slots of a finished sweep for a later job, if they are small.
  void recycle(std::unique_ptr<Slots> slots);

  /// The context for a Queue.
  std::shared_ptr<Context> context();
  /// Frees the slots that recycle() has kept.
  void free_recycled();

  /// Lets go of the OpenCL context, which may be damaged. The next call makes a new one.
  void restart();

 private:
  class Connection;

  std::unique_ptr<Connection> connection_;
  DeviceLimits limits_;
};

}  // namespace rasterproc
