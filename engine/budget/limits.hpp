#pragma once

// The budgeter's inputs, as plain numbers: what there is, and what the job wants.

#include <cstdint>
#include <optional>
#include <vector>

#include "core/bytes.hpp"
#include "rasterproc/device.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

struct DeviceLimits {
  DeviceInfo info;
  Size largest_group_sides{1, 1};
  int address_bits = 64;
  /// How many work-items a GPU keeps in flight on one compute unit, each with private memory.
  std::int64_t resident_items_per_unit = 2048;
  /// On a CPU: the stack of the thread that runs a work-group.
  std::uint64_t stack_bytes = 0;
};

struct Limits {
  DeviceLimits device;
  std::optional<std::uint64_t> device_memory_bytes;  ///< The user's ceilings.
  std::optional<std::uint64_t> host_memory_bytes;
  std::uint64_t available_host_bytes = 0;
  int threads = 1;
};

/// What the driver, the header and the source say of one compiled kernel.
struct KernelLimits {
  std::int64_t largest_work_group = 1;
  std::int64_t preferred_multiple = 1;
  std::optional<Size> required_work_group;
  /// For each work-item. Unknown where the driver cannot be trusted and the source does not tell.
  std::optional<std::uint64_t> private_bytes = 0;
};

/// A pass of the schedule, with its work-group chosen.
struct PassLoad {
  Halo halo;
  Halo margin;
  bool uses_global_id = false;
  Size work_group{1, 1};
  std::uint64_t private_bytes = 0;
};

/// A file that is read or written in blocks.
struct FileLoad {
  Size block{1, 1};
  std::uint64_t block_bytes = 0;  ///< Of all the bands in use, and their masks.
  std::uint64_t codec_bytes = 0;  ///< What one reader or writer needs besides the block.
  int most_readers = 1;
};

struct Workload {
  Size raster;
  Rect window;
  std::vector<FileLoad> sources;  ///< Their blocks start at the raster's corner.
  FileLoad sink;                  ///< Its blocks start at the window's.
  std::int64_t input_planes = 1;
  std::int64_t intermediate_planes = 0;
  std::int64_t output_planes = 1;
  Storage storage = Storage::buffer;
  Precision precision = Precision::float32;
  std::vector<PassLoad> passes;

  /// How far round a tile its input reaches.
  [[nodiscard]] Halo halo() const;
};

}  // namespace rasterproc
