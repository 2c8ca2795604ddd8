// The OpenCL devices: listing them, and seeing which one a name selects.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rasterproc/export.h"
#include "rasterproc/geometry.hpp"

namespace rasterproc {

/// An accelerator that is not a CPU counts as a GPU.
enum class DeviceType { gpu, cpu };

/// An OpenCL device, and the limits that it claims.
struct DeviceInfo {
  int index = 0;
  std::string name;
  DeviceType type = DeviceType::cpu;
  std::string vendor;
  std::string platform;
  std::string driver;
  std::string unusable;  ///< Why rasterproc cannot use the device; empty if it can.

  std::uint64_t memory_bytes = 0;
  std::uint64_t largest_allocation_bytes = 0;
  bool shares_host_memory = false;
  Size largest_image;  ///< Zero if the device has no single-channel float images.
  bool has_double = false;
  std::int64_t compute_units = 1;
  std::int64_t largest_work_group = 1;
  std::uint64_t local_memory_bytes = 0;
  /// Whether a long launch may get the GPU reset, as happens to one that drives a display.
  bool may_have_watchdog = false;
  /// How many images one kernel may read, and write. The defaults are OpenCL's least.
  std::int64_t most_read_images = 128;
  std::int64_t most_written_images = 8;
};

/// The devices of every OpenCL platform. The list may be empty.
RASTERPROC_API std::vector<DeviceInfo> list_devices();

/// The device that an Engine would choose for `wanted`. This does not start it.
RASTERPROC_API DeviceInfo choose_device(const std::string& wanted = "auto");

/// Tells a user who lacks a device why each registered driver gives none, and what to install.
RASTERPROC_API std::string driver_advice();

RASTERPROC_API std::string_view to_string(DeviceType type);
RASTERPROC_API std::string to_json(const std::vector<DeviceInfo>& devices);

}  // namespace rasterproc
