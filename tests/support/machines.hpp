#pragma once

// Devices and workloads as plain numbers.

#include "budget/work_group.hpp"
#include "budget/workload.hpp"
#include "core/rect.hpp"

namespace rasterproc::test {

inline DeviceLimits h100() {
  DeviceLimits device;
  device.info.name = "H100";
  device.info.type = DeviceType::gpu;
  device.info.memory_bytes = 79 * gib;
  device.info.largest_allocation_bytes = device.info.memory_bytes / 4;
  device.info.largest_image = {32768, 32768};
  device.info.has_double = true;
  device.info.compute_units = 132;
  device.info.largest_work_group = 1024;
  device.info.local_memory_bytes = 48 * kib;
  device.largest_group_sides = {1024, 1024};
  device.vendor = Vendor::nvidia;
  device.compute_capability = 90;
  return device;
}

inline DeviceLimits gpu_with(Vendor vendor, std::int64_t units, std::int64_t largest_group) {
  DeviceLimits device = h100();
  device.vendor = vendor;
  device.info.compute_units = units;
  device.info.largest_work_group = largest_group;
  device.largest_group_sides = {largest_group, largest_group};
  return device;
}

inline DeviceLimits small_cpu() {
  DeviceLimits device = h100();
  device.info.name = "CPU";
  device.info.type = DeviceType::cpu;
  device.info.shares_host_memory = true;
  device.info.compute_units = 2;
  device.info.largest_work_group = 4096;
  device.vendor = Vendor::other;
  device.stack_bytes = 8 * mib;
  return device;
}

inline Limits host_with(const DeviceLimits& device) { return {device, {}, {}, 64 * gib, 16}; }

/// The workload of a slope job that reads and writes Float32 in blocks of 512.
inline Workload slope_workload(Size raster) {
  const FileLoad file{{512, 512}, mib, mib, 64};
  Workload work;
  work.raster = raster;
  work.window = whole(raster);
  work.sources = {file};
  work.sinks = {file};
  work.storage = Storage::image;
  work.passes = {{{1, 1}, {}, plan_occupancy(h100(), {256, 32})}};
  return work;
}

}  // namespace rasterproc::test
