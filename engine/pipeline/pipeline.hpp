// The pipeline that takes each tile through read -> upload -> kernel -> download -> write.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "pipeline/tile_reader.hpp"
#include "raster/ground.hpp"
#include "raster/values.hpp"
#include "schedule/slots.hpp"
#include "shapes/cutline.hpp"

namespace rasterproc {

struct SweepInput {
  BlockSource* source = nullptr;
  std::vector<BandToPlane> feeds;
  bool is_read_ahead = false;
};

/// A sink and its finished blocks. The outputs take the output planes in order, one for each band.
struct SweepOutput {
  BlockSink* sink = nullptr;
  BlockSet* finished = nullptr;
};

/// One pass of tiles over the window, from the sources through the slots to the sinks.
struct Sweep {
  std::vector<SweepInput> sources;
  const Ground* ground = nullptr;
  std::vector<SweepOutput> outputs;
  TileGrid tiles;
  Halo halo;
  std::int64_t period = 0;  ///< See Graph::period.
  int threads = 1;
  int queued_blocks = 0;  ///< How many blocks of an output may wait to be encoded.
  int tiles_ahead = 0;    ///< For how many more tiles the blocks of some sources are fetched.
  int fetchers = 0;       ///< The threads that fetch blocks ahead.
  bool waits_for_device = false;  ///< Idles while a tile is computed, to free a core for a CPU.
  /// For each output plane, the input planes without which it has no value. A tile skips the device
  /// if that leaves every output missing.
  std::vector<std::vector<std::size_t>> needed_planes{};
  /// Called on any thread with the index of each input plane, a tile's own cells in it, and what
  /// TileReader::read has returned.
  std::function<void(std::size_t, const PlaneView&, bool)> after_read = [](auto&&...) {};
  std::function<void()> after_write = [] {};  ///< May read the sets of finished blocks.
  const Cutline* cutline = nullptr;           ///< A tile outside it is not even read.
  /// One for each of the schedule's TileTables, which it fills for a frame's cells, on any thread.
  std::vector<std::function<void(const Rect&, std::span<std::byte>)>> tile_tables{};
  /// If set, tells row by row which of some cells are written as missing, on any thread. It may
  /// return nothing for none.
  std::function<std::vector<bool>(const Rect&)> hidden_cells{};
};

/// Counts and times that add up over a job's sweeps, whether those finish or fail.
struct SweepTotals {
  std::int64_t tiles = 0;
  std::int64_t tiles_skipped = 0;  ///< Tiles that never went to the device.
  std::int64_t blocks_decoded = 0;
  double read_seconds = 0;
  double write_seconds = 0;
  std::size_t peak_decoded_bytes = 0;
  std::size_t peak_pending_bytes = 0;
  std::vector<CellCounts> cells{};  ///< For each output.
};

/// Computes every output block that is not finished, and notes each as its sink takes it. After
/// the device has run out, another sweep can go on from there, with other tiles and other slots.
void run_sweep(const Sweep& sweep, Slots& slots, JobContext& context, SweepTotals& totals);

}  // namespace rasterproc
