#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rasterproc/device.hpp"
#include "rasterproc/export.h"
#include "rasterproc/geometry.hpp"
#include "rasterproc/types.hpp"

namespace rasterproc {

/// The most memory that a job will hold at once, in bytes.
struct Bill {
  std::uint64_t planes = 0;    ///< Every slot's tiles, with halo and padding.
  std::uint64_t staging = 0;   ///< Pinned host memory, which drivers charge to the device too.
  std::uint64_t tables = 0;    ///< Cell sizes, and the kernels' own.
  std::uint64_t rounding = 0;  ///< What the driver adds to those, in pages and rows of images.
  std::uint64_t private_memory = 0;  ///< Private bytes x concurrent work-items.
  std::uint64_t device_total = 0;    ///< The five above.

  std::uint64_t decoded_blocks = 0;  ///< Input that a tile still needs.
  std::uint64_t pending_blocks = 0;  ///< Output that is incomplete or waits to be written.
  std::uint64_t codecs = 0;          ///< The working memory of readers and of the writer.
  std::uint64_t host_total = 0;      ///< The three above, and staging.
};

/// How a kernel's work-items fill the device, and where each number comes from.
struct Occupancy {
  Size work_group{1, 1};
  /// Why the group is no larger: "device", "registers", "local_memory", "stack", "required" or
  /// "hint" (by the kernel), "rows" (a work-item loops over a row) or "speed" (a larger one would
  /// be no faster).
  std::string work_group_limited_by{};
  std::uint64_t private_bytes = 0;    ///< For each work-item.
  std::string private_source{};       ///< "driver", "header", "source" (its arrays) or "unknown".
  std::int64_t concurrent_items = 1;  ///< Those for which the driver reserves private memory.
  std::string concurrency_basis{};    ///< In words, the number for one compute unit.
  std::int64_t running_groups = 1;    ///< Those that really run at once.
  bool local_memory_limits_groups = false;
};

/// How a job is cut up, and why.
struct Plan {
  DeviceInfo device;
  Storage storage = Storage::buffer;
  Precision precision = Precision::float32;
  Size raster;  ///< The whole input.
  Rect window;  ///< The part of it that is computed.
  Size tile;
  Halo halo;
  std::int64_t tiles = 0;
  std::int64_t panels = 1;  ///< Vertical strips of tiles. Blocks between two are decoded twice.
  int slots = 0;
  int threads = 0;
  double halo_share = 0;  ///< Of the cells that are read for a tile.
  Occupancy occupancy;
  std::string limited_by;  ///< What keeps the tile from being larger.
  Bill bill;
  std::uint64_t device_ceiling_bytes = 0;
  std::uint64_t host_ceiling_bytes = 0;
};

/// Stages run at the same time, and some on several threads, so they do not add up to the total.
struct Seconds {
  double total = 0;
  double read = 0;
  double upload = 0;  ///< This and the next two are by the device's clock.
  double kernel = 0;
  double download = 0;
  double write = 0;
  double overlap = 0;  ///< The part of upload and download during which a kernel was running.
  double longest_launch = 0;
};

/// What happened when a job ran.
struct Outcome {
  std::int64_t tiles_computed = 0;
  std::int64_t tiles_skipped = 0;  ///< Those of them that were all missing, and needed no device.
  std::int64_t blocks_decoded = 0;
  int replans = 0;  ///< How often the device ran out, and the work went on.
  std::int64_t launches = 0;
  std::uint64_t peak_device_bytes = 0;
  Seconds seconds;
};

struct Report {
  Plan plan;
  std::optional<Outcome> outcome;  ///< Absent if the job was only planned.
  std::vector<std::string> warnings;
};

RASTERPROC_API std::string to_json(const Report& report);

}  // namespace rasterproc
