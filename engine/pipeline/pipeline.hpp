#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/slots.hpp"
#include "pipeline/tile_reader.hpp"
#include "raster/ground.hpp"

namespace rasterproc {

struct SourceFeeds {
  Source* source = nullptr;
  std::vector<Feed> feeds;
};

/// One pass of tiles over the window, from the sources through the slots to the sink.
struct Sweep {
  std::vector<SourceFeeds> sources;
  const Ground* ground = nullptr;
  Sink* sink = nullptr;
  TileGrid tiles;
  Halo halo;
  int threads = 1;
  int queued_blocks = 0;          ///< See TileWriter.
  bool waits_for_device = false;  ///< So that a device on the same cores can have the thread's.
  /// Input planes without which there is no result. A tile skips the device if one has no cell in
  /// it.
  std::vector<std::size_t> needed_planes{};
  std::function<void()> check_stop = [] {};   ///< On any thread. Throws to end the sweep.
  std::function<void()> after_write = [] {};  ///< May look at the set of finished blocks.
};

/// Adds up over sweeps, whether they finish or fail.
struct SweepTotals {
  std::int64_t tiles = 0;
  std::int64_t tiles_skipped = 0;  ///< Those of them that never went to the device.
  std::int64_t blocks_decoded = 0;
  double read_seconds = 0;
  double write_seconds = 0;
  std::size_t peak_decoded_bytes = 0;
  std::size_t peak_pending_bytes = 0;
};

/// Computes every output block that is not in `finished`, and adds each as the sink takes it. After
/// an error, another sweep can go on from there, with other tiles and other slots.
void run_sweep(const Sweep& sweep, Slots& slots, BlockSet& finished, SweepTotals& totals);

}  // namespace rasterproc
