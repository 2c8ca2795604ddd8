#pragma once

// The budgeter's inputs, as plain numbers: what there is, and what the job wants.

#include <cstdint>
#include <optional>
#include <vector>

#include "core/block_grid.hpp"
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
  Vendor vendor = Vendor::other;
  int compute_capability = 0;         ///< NVIDIA's, as 90 for 9.0.
  std::int64_t threads_per_unit = 0;  ///< Intel's hardware threads, if the driver tells.
  std::int64_t units_sharing_local_memory = 1;
  std::optional<std::uint64_t> free_bytes;  ///< Only AMD's driver tells.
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
  std::optional<Size> required_work_group{};
  std::optional<Size> hinted_work_group{};
  std::uint64_t local_bytes = 0;
  // Private memory, by three witnesses, any of which may not know.
  std::optional<std::uint64_t> reported_private_bytes{};  ///< A driver that can be believed.
  std::optional<std::uint64_t> array_bytes{};             ///< The source.
  std::optional<std::uint64_t> declared_private_bytes{};  ///< The header.
};

/// A pass of the schedule, with its work-group chosen.
struct PassLoad {
  Halo halo;
  Halo margin;
  Occupancy occupancy;
  bool uses_global_id = false;  ///< This and the next are as in Program.
  int row_step = 0;

  /// A launch is a whole number of these.
  [[nodiscard]] Size unit() const {
    return row_step > 0 ? Size{row_step, 1} : occupancy.work_group;
  }
};

struct TableLoad {
  std::uint64_t bytes = 0;
  bool per_row = false;
};

/// A file that is read or written in blocks.
struct FileLoad {
  Size block{1, 1};
  std::uint64_t block_bytes = 0;  ///< Of all the bands in use, and their masks.
  std::uint64_t codec_bytes = 0;  ///< What one reader or writer needs besides the block.
  int most_threads = 1;           ///< That decode or encode at once.
  std::optional<Size> part{};     ///< Of a mosaic: see BlockGrid.
  int overviews = 0;              ///< Levels that are made while the file is written.
  std::uint64_t table_bytes = 0;  ///< For where each block is.

  [[nodiscard]] BlockGrid blocks(const Rect& region) const { return {region, block, part}; }
};

struct Workload {
  Size raster;
  Rect window;
  std::vector<FileLoad> sources;  ///< Their blocks start at the raster's corner.
  std::vector<FileLoad> sinks;    ///< Theirs start at the window's.
  std::int64_t input_planes = 1;
  std::int64_t intermediate_planes = 0;  ///< Which all slots share, as they do the tables.
  std::int64_t output_planes = 1;
  Storage storage = Storage::buffer;
  Precision precision = Precision::float32;
  std::vector<PassLoad> passes;
  std::vector<TableLoad> tables;
  std::int64_t checked_kernels = 0;
  /// What the user can lower to shrink the halo, for a message.
  std::string reach_parameter = "the halo";

  /// How far round a tile its input reaches.
  [[nodiscard]] Halo halo() const;
  /// That of the pass with the most private memory, or else of the last.
  [[nodiscard]] const Occupancy& occupancy() const;
};

}  // namespace rasterproc
