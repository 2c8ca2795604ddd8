#pragma once

#include <cstdint>
#include <string_view>

#include "budget/limits.hpp"

namespace rasterproc {

/// How a family of GPUs uses memory, which OpenCL has no query for.
struct VendorRule {
  /// How many work-items a compute unit keeps in flight. The driver reserves private memory for all
  /// of them, however small the launch.
  std::int64_t resident_per_unit = 2048;
  std::string_view basis = "a safe default for a GPU without a rule";
  /// Whether `resident_per_unit` and the driver's figure for private memory are per hardware
  /// thread, which runs as many work-items as the kernel's preferred multiple.
  bool counts_threads = false;
  bool rounds_local_memory_to_power_of_two = false;
  /// The private memory for each work-item that comes with the driver's context.
  std::uint64_t included_private_bytes = 0;
  /// Memory objects take whole pages, except that objects of up to half a page share one.
  std::uint64_t page_bytes = 1;
  /// An image's height is padded to a multiple of this, or if it is lower, to a power of two.
  std::int64_t image_row_step = 1;
};

VendorRule rule_for(const DeviceLimits& device);

}  // namespace rasterproc
