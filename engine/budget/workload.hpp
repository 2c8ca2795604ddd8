// What a job asks for, as plain numbers. limits.hpp has what the machine offers.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/block_grid.hpp"
#include "schedule/frame.hpp"
#include "schedule/schedule.hpp"

namespace rasterproc {

/// A file that is read or written in blocks.
struct FileLoad {
  Size block{1, 1};
  std::uint64_t block_bytes = 0;   ///< Counts all the bands in use, and their masks.
  std::uint64_t codec_bytes = 0;   ///< What one reader or writer needs besides the block.
  int most_threads = 1;            ///< How many threads can decode or encode at once.
  std::optional<Size> part{};      ///< The size of a mosaic's parts: see BlockGrid.
  int overviews = 0;               ///< Levels that are made while the file is written.
  std::uint64_t table_bytes = 0;   ///< What it needs once: an index of blocks, or a cache.
  bool is_read_ahead = false;      ///< Whether it is on a server: see tiles_ahead().
  double unneeded_share = 0;       ///< Of an output's blocks, those that no tile is computed for.
  std::uint64_t device_bytes = 0;  ///< What it holds on the device, to resample.

  [[nodiscard]] BlockGrid blocks(const Rect& region) const { return {region, block, part}; }
};

struct Workload {
  Size raster;
  Rect window;
  std::vector<FileLoad> sources;  ///< The inputs, whose blocks start at the raster's corner.
  std::vector<FileLoad> sinks;    ///< The outputs, whose blocks start at the window's corner.
  std::int64_t input_planes = 1;
  std::int64_t intermediate_planes = 0;  ///< All slots share these planes, and the tables.
  std::int64_t output_planes = 1;
  Storage storage = Storage::buffer;  ///< That of the inputs. Buffers take no more than images.
  Precision precision = Precision::float32;
  std::vector<PassShape> passes;
  std::vector<Table> tables;  ///< Without their contents.
  std::int64_t checked_kernels = 0;
  bool wraps = false;  ///< Whether the halo at one side of the raster is read from the other.
  /// What the user can lower to shrink the halo, for a message.
  std::string reach_parameter = "the halo";

  /// The share of the window that no output needs.
  [[nodiscard]] double unneeded_share() const {
    return sinks.empty() ? 0
                         : std::ranges::min(sinks, {}, &FileLoad::unneeded_share).unneeded_share;
  }

  /// How far round a tile its input reaches.
  [[nodiscard]] Halo halo() const {
    Halo reach;
    for (const PassShape& pass : passes) reach = larger(reach, pass.margin + pass.halo);
    return reach;
  }
  /// The occupancy of the pass with the most private memory; of equals, a plain kernel or the last.
  [[nodiscard]] const Occupancy& occupancy() const {
    const auto rank = [](const PassShape& pass) {
      return std::pair(pass.occupancy.private_bytes, pass.uses_global_id);
    };
    return std::ranges::max_element(passes.rbegin(), passes.rend(), {}, rank)->occupancy;
  }
};

}  // namespace rasterproc
