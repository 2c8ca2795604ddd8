#pragma once

// What the machine offers, as plain numbers. workload.hpp has what a job asks for.

#include <cstdint>
#include <optional>

#include "core/bytes.hpp"
#include "rasterproc/report.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

/// The families of GPU that vendors.cpp has a rule for.
enum class Vendor { other, nvidia, amd, intel, mali_midgard };

struct DeviceLimits {
  DeviceInfo info;
  Size largest_group_sides{1, 1};
  int address_bits = 64;
  /// The room for one kernel's arguments, unless there is no limit.
  std::optional<std::uint64_t> most_argument_bytes;
  Vendor vendor = Vendor::other;
  int compute_capability = 0;         ///< NVIDIA only: 90 stands for 9.0.
  std::int64_t threads_per_unit = 0;  ///< Intel only: hardware threads, or 0 if unknown.
  std::int64_t units_sharing_local_memory = 1;
  std::optional<std::uint64_t> free_bytes;  ///< Only AMD's driver reports free memory.
  /// CPU only: the stack of the thread that runs a work-group.
  std::uint64_t stack_bytes = 0;
  /// If the driver silently ends a work-item's loops, the rounds that it allows them in all.
  std::optional<std::int64_t> most_loop_rounds;
};

struct Limits {
  DeviceLimits device{};
  std::optional<std::uint64_t> device_memory_bytes{};  ///< The user's `--device-memory`.
  std::optional<std::uint64_t> host_memory_bytes{};    ///< The user's `--host-memory`.
  std::uint64_t available_host_bytes = 0;
  int threads = 1;
  /// Whether the host's ceiling covers the device's memory too, which is the same memory.
  bool host_covers_device = false;
};

/// What the driver, the header and the source say of one compiled kernel.
struct KernelLimits {
  std::int64_t largest_work_group = 1;
  std::int64_t preferred_multiple = 1;
  std::optional<Size> required_work_group{};
  std::optional<Size> hinted_work_group{};
  std::uint64_t local_bytes = 0;
  // Three estimates of a work-item's private memory, any of which may be missing.
  std::optional<std::uint64_t> reported_private_bytes{};  ///< From a trustworthy driver.
  std::optional<std::uint64_t> array_bytes{};             ///< From the source's arrays.
  std::optional<std::uint64_t> declared_private_bytes{};  ///< From the kernel's header.
};

}  // namespace rasterproc
