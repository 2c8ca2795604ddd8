#include "budget/vendors.hpp"

#include <algorithm>
#include <array>

namespace rasterproc {
namespace {

/// The included memory, page size and row step were measured on Hopper, and are assumed elsewhere.
constexpr VendorRule nvidia(std::int64_t resident_per_unit) {
  return {.resident_per_unit = resident_per_unit,
          .basis = "NVIDIA's number for the compute capability",
          .included_private_bytes = kib,
          .page_bytes = 2 * mib,
          .image_row_step = 128};
}

constexpr VendorRule intel(std::int64_t threads_per_unit, std::string_view basis) {
  return {.resident_per_unit = threads_per_unit,
          .basis = basis,
          .counts_threads = true,
          .rounds_local_memory_to_power_of_two = true};
}

struct VendorRow {
  Vendor vendor;
  int from_capability;
  int to_capability;
  VendorRule rule;
};

constexpr int any = 1000;

/// The first row that matches applies. A GPU in none of them, like a CPU, gets the defaults.
constexpr std::array table{
    VendorRow{Vendor::nvidia, 20, 21, nvidia(1536)},
    VendorRow{Vendor::nvidia, 75, 75, nvidia(1024)},
    VendorRow{Vendor::nvidia, 86, 89, nvidia(1536)},
    VendorRow{Vendor::nvidia, 110, 121, nvidia(1536)},
    VendorRow{Vendor::nvidia, 0, any, nvidia(2048)},
    // AMD reserves private memory for each queue that runs kernels, and the engine uses one.
    VendorRow{Vendor::amd, 0, any, {2560, "AMD's most: 40 wavefronts of 64"}},
    VendorRow{Vendor::intel, 0, any,
              intel(8, "Intel's usual 8 threads, times the kernel's SIMD width")},
    VendorRow{Vendor::mali_midgard, 0, any, {256, "the threads of a Mali Midgard core"}},
};

}  // namespace

VendorRule rule_for(const DeviceLimits& device) {
  if (device.vendor == Vendor::intel && device.threads_per_unit > 0) {
    return intel(device.threads_per_unit, "the driver's threads, times the kernel's SIMD width");
  }
  const auto row = std::ranges::find_if(table, [&](const VendorRow& candidate) {
    return candidate.vendor == device.vendor &&
           candidate.from_capability <= device.compute_capability &&
           device.compute_capability <= candidate.to_capability;
  });
  return row == table.end() ? VendorRule() : row->rule;
}

}  // namespace rasterproc
