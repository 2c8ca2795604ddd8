// What Engine::plan and Engine::run return: the plan, its memory bill, and what happened.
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
  std::uint64_t tables = 0;    ///< The cell sizes, and the kernels' tables and scratch.
  std::uint64_t rounding = 0;  ///< The driver's padding, to whole pages and image rows.
  std::uint64_t private_memory = 0;  ///< Private bytes x concurrent work-items.
  std::uint64_t device_total = 0;    ///< The sum of the five above.

  std::uint64_t decoded_blocks = 0;  ///< Input that a tile still needs.
  std::uint64_t pending_blocks = 0;  ///< Output that is incomplete or waits to be written.
  std::uint64_t codecs = 0;          ///< The working memory of readers and of the writer.
  std::uint64_t host_total = 0;      ///< The sum of the three above, and staging.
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
  std::int64_t concurrent_items = 1;  ///< Work-items that private memory is reserved for.
  std::string concurrency_basis{};    ///< How many that is for one compute unit, in words.
  std::int64_t running_groups = 1;    ///< Work-groups that really run at once.
  bool local_memory_limits_groups = false;
};

/// What one argument of a plain kernel receives.
struct Binding {
  std::string kernel;
  std::string argument;
  std::string meaning;  ///< In words, such as "the padded tile's width".
};

struct OutputSize {
  std::string name;
  std::uint64_t bytes = 0;  ///< Of the cells and any overviews, before compression. 0 for a table.
  bool is_compressed = false;
};

/// How an operation on the whole raster is cut up. It runs before the outputs are swept.
struct OperationPlan {
  std::string name;
  Size tile;
  int threads = 0;
  int sweeps = 0;  ///< How often it goes over all cells, with the sweeps that store its inputs.
  std::uint64_t host_bytes = 0;
};

/// Work that comes before the outputs are swept, and the most that the job holds meanwhile.
struct PhasePlan {
  std::string name;
  Size tile;
  std::int64_t cells = 0;  ///< Its share of the job's progress.
  std::uint64_t device_bytes = 0;
  std::uint64_t host_bytes = 0;
  std::uint64_t temporary_bytes = 0;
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
  double halo_share = 0;  ///< The fraction of the cells read for a tile that are halo.
  Occupancy occupancy;
  std::string limited_by;  ///< What keeps the tile from being larger.
  Bill bill;
  std::uint64_t device_ceiling_bytes = 0;
  std::uint64_t host_ceiling_bytes = 0;
  /// Whether the host's ceiling covers the device's bill too, since the two share their memory.
  bool host_ceiling_covers_device = false;
  std::vector<Binding> bindings{};
  std::vector<OutputSize> outputs{};
  /// For each layer of the job's stacks, what each stack has there: a file, or a file's band.
  std::vector<std::vector<std::string>> layers{};
  /// What makes a kernel many times slower on this device than it could be, and the remedy.
  std::vector<std::string> advice{};
  std::vector<OperationPlan> operations{};
  /// The most that the job's phases hold on the disk at once, even if nothing compresses.
  std::uint64_t temporary_bytes = 0;
  std::vector<PhasePlan> phases{};
};

/// Time spent in each stage. Stages overlap and use several threads, so their sum is not the total.
struct Seconds {
  double total = 0;
  double read = 0;
  double upload = 0;  ///< Upload, kernel and download are by the device's clock.
  double kernel = 0;
  double download = 0;
  double write = 0;
  double overlap = 0;  ///< The part of upload and download during which a kernel was running.
  double longest_launch = 0;
};

/// What Output::stats has recorded of a band's valid cells. With none, the numbers are NaN.
struct BandStatistics {
  std::string output;
  int band = 1;
  std::int64_t valid_cells = 0;
  double minimum = 0;
  double maximum = 0;
  double mean = 0;
  double standard_deviation = 0;
};

/// What happened when a job ran.
struct Outcome {
  std::int64_t tiles_computed = 0;
  std::int64_t tiles_skipped = 0;  ///< Computed tiles that were all missing and needed no device.
  std::int64_t blocks_decoded = 0;
  int replans = 0;  ///< How often the device ran out of memory and the job was planned again.
  std::int64_t launches = 0;
  std::uint64_t peak_device_bytes = 0;
  Seconds seconds;
  std::int64_t valid_cells = 0;  ///< Among those that this run wrote, in all bands and outputs.
  std::vector<BandStatistics> statistics{};  ///< By the outputs' names, and then by band.
};

struct Report {
  Plan plan;
  std::optional<Outcome> outcome;  ///< Absent if the job was only planned.
  std::vector<std::string> warnings;
};

RASTERPROC_API std::string to_json(const Report& report);

}  // namespace rasterproc
