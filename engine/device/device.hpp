#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "budget/planner.hpp"
#include "device/slots/timeline.hpp"
#include "schedule/schedule.hpp"
#include "schedule/slots.hpp"

namespace rasterproc {

/// What a job has asked of the device so far.
struct DeviceUsage {
  Timeline timeline;
  std::uint64_t peak_bytes = 0;
};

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

  /// Makes all the memory that the budget bills, or finds it among what was put aside. The usage
  /// must outlive the slots.
  std::unique_ptr<Slots> allocate(const Schedule& schedule, const Workload& work,
                                  const Budget& budget, std::uint64_t ceiling_bytes,
                                  DeviceUsage& usage);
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
