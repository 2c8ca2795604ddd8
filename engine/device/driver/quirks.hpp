#pragma once

#include <string>

#include "rasterproc/device.hpp"

namespace rasterproc {

/// The traits and bugs of a driver that OpenCL has no query for.
struct Quirks {
  bool caches_programs = false;
  bool runs_programs_from_cache = false;  ///< Whether it cannot work without that cache.
  bool needs_linker = false;              ///< Whether it runs the system's `ld`.
  /// Whether some versions of it end a work-item's loops early, so that it must be tried.
  bool may_cut_loops = false;
  /// Whether it is Oclgrind, which stands in for a GPU to find races, and serves one thread.
  bool is_simulator = false;
  /// Whether CL_KERNEL_PRIVATE_MEM_SIZE can be trusted.
  bool reports_private_memory = false;
  /// Whether the compiler vectorises a loop over cells more reliably than it does work-items.
  bool prefers_loops = false;
  /// Whether launches of different sizes must not overlap, even in different contexts.
  bool serialises_launches = false;
  /// Whether it has no limit on a kernel's arguments, and states the least that OpenCL allows.
  bool understates_argument_room = false;
  std::string language = "-cl-std=CL1.2";
};

Quirks quirks_of(const DeviceInfo& device);

}  // namespace rasterproc
