#include "pipeline/pipeline.hpp"

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <deque>
#include <limits>

#include "core/fail.hpp"
#include "pipeline/parallel.hpp"
#include "pipeline/read_ahead.hpp"
#include "pipeline/tile_writer.hpp"

namespace rasterproc {
namespace {

/// The token that goes down the pipeline is a tick. Tick n reads tile n and sends it to the device,
/// then waits for tile n - 1 and writes that. The device thus has its next tile before anyone waits
/// for it, and its work overlaps the host's even when there is only one thread.
///
/// A tick is a plain number, because TBB does not destroy the tokens of a cancelled pipeline.
using Tick = std::size_t;

class Pipeline {
 public:
  Pipeline(const Sweep& sweep, Slots& slots, JobContext& context)
      : sweep_(sweep),
        slots_(slots),
        context_(context),
        ring_(std::max<std::size_t>(slots.count(), 2)),
        missing_row_(static_cast<std::size_t>(sweep.tiles[0].width),
                     std::numeric_limits<float>::quiet_NaN()) {
    std::vector<TileReader*> remote;
    for (const auto& [source, feeds, is_read_ahead] : sweep.sources) {
      readers_.emplace_back(*source, feeds, sweep.tiles, sweep.halo, sweep.period);
      if (is_read_ahead && sweep.tiles_ahead > 0) remote.push_back(&readers_.back());
    }
    for (const auto& [sink, finished] : sweep.outputs)
      writers_.emplace_back(*sink, sweep.tiles, *finished, sweep.queued_blocks, sweep.cutline,
                            sweep.hidden_cells);
    read_ahead_.emplace(
        std::move(remote), sweep.tiles.count(),
        [this](std::int64_t tile) { return is_needed(tile) && !is_cut_away(tile); },
        sweep.fetchers);
    read_ahead_->extend(sweep.tiles_ahead);
  }

  void run() {
    try {
      run_stages();
    } catch (const Error& error) {
      // Queued blocks are written now: the next sweep goes on from here, and may repeat none.
      if (error.kind() == ErrorKind::exhausted ||
          dynamic_cast<const DeviceLost*>(&error) != nullptr)
        flush();
      throw;
    }
    flush();
  }

  void add_to(SweepTotals& totals) const {
    std::size_t decoded_bytes = 0;
    for (const TileReader& reader : readers_) {
      totals.blocks_decoded += reader.blocks_decoded();
      totals.read_seconds += reader.seconds();
      decoded_bytes += reader.peak_bytes();
    }
    totals.tiles += tiles_written_;
    totals.tiles_skipped += tiles_skipped_;
    std::size_t pending_bytes = 0;
    totals.cells.resize(writers_.size());
    auto cells = totals.cells.begin();
    for (const TileWriter& writer : writers_) {
      *cells++ += writer.counts();
      totals.write_seconds += writer.seconds();
      pending_bytes += writer.peak_bytes();
    }
    totals.peak_decoded_bytes = std::max(totals.peak_decoded_bytes, decoded_bytes);
    totals.peak_pending_bytes = std::max(totals.peak_pending_bytes, pending_bytes);
  }

 private:
  struct SlotState {
    std::optional<std::int64_t> tile;  ///< The last tick has no tile: it only writes.
    bool is_missing = false;           ///< Whether the result is known to be all missing.
    std::vector<PlaneView> results;
  };

  [[nodiscard]] std::size_t slot_of(Tick tick) const { return tick % ring_.size(); }
  SlotState& state_of(Tick tick) { return ring_[slot_of(tick)]; }

  void run_stages() {
    using tbb::filter_mode;
    const auto stage = [this](filter_mode mode, void (Pipeline::*step)(Tick)) {
      return tbb::make_filter<Tick, Tick>(mode, [this, step](Tick tick) {
        context_.check_stop();
        (this->*step)(tick);
        return tick;
      });
    };

    // A tick uses its own slot and the previous tick's, so one tick fewer than slots is in flight.
    tbb::parallel_pipeline(
        ring_.size() - 1,
        tbb::make_filter<void, Tick>(filter_mode::serial_in_order,
                                     [this](tbb::flow_control& flow) { return begin_tick(flow); }) &
            stage(reads_in_parallel_ && !is_deep_ ? filter_mode::parallel
                                                  : filter_mode::serial_in_order,
                  &Pipeline::read) &
            stage(filter_mode::serial_in_order, &Pipeline::send) &
            stage(filter_mode::serial_in_order, &Pipeline::receive) &
            stage(filter_mode::parallel, &Pipeline::pack) &
            tbb::make_filter<Tick, void>(filter_mode::serial_in_order,
                                         [this](Tick tick) { write(tick); }));
  }

  void flush() {
    for (TileWriter& writer : writers_) writer.flush();
  }

  [[nodiscard]] bool is_needed(std::int64_t tile) const {
    return std::ranges::any_of(writers_,
                               [tile](const TileWriter& writer) { return writer.needs(tile); });
  }

  [[nodiscard]] bool is_cut_away(std::int64_t tile) const {
    return sweep_.cutline != nullptr && !sweep_.cutline->touches(sweep_.tiles[tile]);
  }

  [[nodiscard]] bool must_be_missing(const Rect& tile, const TileInputs& inputs) const {
    const auto is_empty = [&](std::size_t plane) {
      return is_all_missing(inputs.planes[plane].only(tile));
    };
    return !sweep_.needed_planes.empty() &&
           std::ranges::all_of(sweep_.needed_planes, [&](const auto& planes) {
             return std::ranges::any_of(planes, is_empty);
           });
  }

  Tick begin_tick(tbb::flow_control& flow) {
    if (ticks_ > 0 && !state_of(ticks_ - 1).tile) {
      flow.stop();
      return 0;
    }
    while (next_tile_ < sweep_.tiles.count() && !is_needed(next_tile_)) ++next_tile_;
    state_of(ticks_).tile =
        next_tile_ < sweep_.tiles.count() ? std::optional(next_tile_++) : std::nullopt;
    if (state_of(ticks_).tile && !is_cut_away(next_tile_ - 1)) read_ahead_->extend(1);
    return ticks_++;
  }

  void read(Tick tick) {
    const std::optional<std::int64_t> tile = state_of(tick).tile;
    if (!tile) return;
    state_of(tick).is_missing = is_cut_away(*tile);
    if (state_of(tick).is_missing) return;
    const TileInputs inputs = slots_.begin_tile(slot_of(tick), sweep_.tiles[*tile]);
    const auto read_one = [&](std::size_t reader) {
      const bool has_large_cells = readers_[reader].read(*tile, inputs.planes, !is_deep_);
      for (const BandToPlane& feed : sweep_.sources[reader].feeds)
        sweep_.after_read(feed.plane, inputs.planes[feed.plane].only(sweep_.tiles[*tile]),
                          has_large_cells);
    };
    if (reads_in_parallel_ && readers_.size() > 1) {
      for_each_in_parallel(readers_.size(), read_one);
    } else {
      for (std::size_t reader = 0; reader < readers_.size(); ++reader) read_one(reader);
    }
    std::int64_t row = inputs.planes.front().cells.y;
    for (CellSize& size : inputs.cell_sizes) size = sweep_.ground->cell_size(row++);

    state_of(tick).is_missing = must_be_missing(sweep_.tiles[*tile], inputs);
    for (std::size_t i = 0; i < inputs.tables.size() && !state_of(tick).is_missing; ++i)
      sweep_.tile_tables[i](inputs.planes.front().cells, inputs.tables[i]);
  }

  void send(Tick tick) {
    const std::optional<std::int64_t> tile = state_of(tick).tile;
    if (!tile) return;
    for (TileReader& reader : readers_) reader.release_through(*tile);
    if (state_of(tick).is_missing) return;
    slots_.upload(slot_of(tick));
    slots_.launch(slot_of(tick), context_);
    slots_.download(slot_of(tick));
    if (sweep_.waits_for_device) state_of(tick).results = slots_.await(slot_of(tick));
  }

  void receive(Tick tick) {
    if (tick == 0) return;
    SlotState& state = state_of(tick - 1);
    if (state.is_missing) {
      ++tiles_skipped_;
      const Rect cells = sweep_.tiles[*state.tile];
      state.results.assign(sweep_.needed_planes.size(),
                           {missing_row_.data(), Precision::float32, cells, 0});
    } else if (!sweep_.waits_for_device) {
      state.results = slots_.await(slot_of(tick - 1));
    }
  }

  void pack(Tick tick) {
    if (tick == 0) return;
    std::span<const PlaneView> planes = state_of(tick - 1).results;
    for (TileWriter& writer : writers_) {
      writer.pack(*state_of(tick - 1).tile, planes.first(writer.bands()));
      planes = planes.subspan(writer.bands());
    }
  }

  void write(Tick tick) {
    if (tick == 0) return;
    for (TileWriter& writer : writers_) writer.write_through(*state_of(tick - 1).tile);
    ++tiles_written_;
    sweep_.after_write();
  }

  const Sweep& sweep_;
  Slots& slots_;
  JobContext& context_;
  /// A format that allows one reader is usually one that is slow to read backwards.
  bool reads_in_parallel_ = std::ranges::all_of(
      sweep_.sources, [](const SweepInput& input) { return input.source->most_readers() > 1; });
  /// Whether the sources are so many that each is best read by one thread, through one handle.
  bool is_deep_ = std::ssize(sweep_.sources) >= std::max(16, 2 * sweep_.threads);
  std::deque<TileReader> readers_;
  std::deque<TileWriter> writers_;
  std::optional<ReadAhead> read_ahead_;
  std::vector<SlotState> ring_;  ///< A job of one tile has one slot, but two ticks.
  std::vector<float> missing_row_;
  Tick ticks_ = 0;
  std::int64_t next_tile_ = 0;
  std::int64_t tiles_written_ = 0;
  std::int64_t tiles_skipped_ = 0;
};

}  // namespace

void run_sweep(const Sweep& sweep, Slots& slots, JobContext& context, SweepTotals& totals) {
  // The sweep has its own arena, because TBB's global limits belong to the host program.
  tbb::task_arena arena(std::min(sweep.threads, tbb::this_task_arena::max_concurrency()));
  arena.execute([&] {
    Pipeline pipeline(sweep, slots, context);
    try {
      pipeline.run();
    } catch (...) {
      pipeline.add_to(totals);
      throw;
    }
    pipeline.add_to(totals);
  });
  // A pipeline whose caller's task group is cancelled returns as if it had finished.
  for (const SweepOutput& output : sweep.outputs) {
    if (!output.finished->full()) fail(ErrorKind::cancelled, "stopped");
  }
}

}  // namespace rasterproc
